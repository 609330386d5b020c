// The bar fills while the files go up, then runs without a value while the server reads them.
document.addEventListener("htmx:xhr:progress", ({ target, detail: { loaded, total } }) => {
  const bar = target.querySelector(".upload-progress progress");
  if (!bar) return;
  if (loaded < total) bar.value = loaded / total;
  else bar.removeAttribute("value");
});
