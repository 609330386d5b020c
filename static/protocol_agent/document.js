import { fetchElements, oneAtATime, redraw } from "./refresh.js";

const side = document.getElementById("document-side");
const pane = () => document.getElementById("pane"); // the to-do list replaces it whole
const POLL_MILLISECONDS = 4000;
const IN_USE = "[data-editor], [data-unsaved], .htmx-request";

// Brings the children of `shown` into line with those of `fresh`, by id. One that is being edited is left alone.
function follow(shown, fresh) {
  const parts = [...fresh.children];
  for (const part of [...shown.children]) {
    if (!parts.some(({ id }) => id === part.id) && !part.querySelector(IN_USE)) part.remove();
  }
  let previous = null;
  for (const part of parts) {
    const old = document.getElementById(part.id);
    if (old && !old.querySelector(IN_USE)) redraw(old, part);
    if (!old) {
      if (previous) previous.after(part);
      else shown.prepend(part);
      htmx.process(part);
    }
    previous = document.getElementById(part.id);
  }
}

const refresh = oneAtATime(async () => {
  const asked = pane();
  if (!asked.dataset.url) return;
  const [fresh] = await fetchElements(asked.dataset.url);
  if (!fresh || pane() !== asked) return;
  for (const parts of fresh.matches("[data-parts]") ? [fresh] : fresh.querySelectorAll("[data-parts]")) {
    follow(document.getElementById(parts.id), parts);
  }
});

for (const type of ["document", "board", "review"]) document.body.addEventListener(`live:${type}`, refresh);
// The chat can move to another stage, and there is no board on this page to say so.
document.body.addEventListener("live:board", oneAtATime(async () => {
  const [board] = await fetchElements(side.dataset.board);
  if (board) document.getElementById("focus").value = board.dataset.focus;
}));
// For a lost frame, or a hospital proxy that lets no socket through.
setInterval(() => side.querySelector("[data-busy]") && refresh(), POLL_MILLISECONDS);
// The request's own element may have left the page, so the event is heard on the body.
document.body.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.pathInfo.requestPath.includes("/document/")) setTimeout(refresh);
});

// A refused edit comes back as its form, with the reason and what was typed.
side.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const isForm = detail.xhr.getResponseHeader("Content-Type")?.startsWith("text/html");
  if ([400, 409].includes(detail.xhr.status) && isForm) Object.assign(detail, { shouldSwap: true, isError: false });
});

function moveInto(part) {
  const order = ["[role=alert]", "[data-editor] textarea", ".tool", "h2[tabindex]"];
  order.map((selector) => part.querySelector(selector)).find(Boolean)?.focus();
}

side.addEventListener("htmx:afterSwap", ({ target, detail }) => {
  if (target.matches(".sheet, #pane") && detail.target !== target) moveInto(target);
});

side.addEventListener("input", ({ target }) => target.type === "file" || target.form.toggleAttribute("data-unsaved", true));
side.addEventListener("submit", ({ target }) => target.hasAttribute("hx-post") || target.removeAttribute("data-unsaved"));

side.addEventListener("htmx:confirm", (event) => {
  const { elt, target } = event.detail;
  const discards = !elt.matches("form, [hx-swap=none]") && target.querySelector("[data-unsaved]");
  if (discards && !confirm(side.dataset.ifUnsaved)) event.preventDefault();
});

side.addEventListener("click", ({ target }) => {
  const option = target.closest("[data-option]");
  if (!option) return;
  const box = document.getElementById("answer");
  const isAnOption = [...side.querySelectorAll("[data-option]")].some(({ textContent }) => textContent === box.value);
  box.value = isAnOption || !box.value.trim() ? option.textContent : `${box.value.trimEnd()}\n\n${option.textContent}`;
  box.form.toggleAttribute("data-unsaved", true);
  box.focus();
});

window.addEventListener("beforeunload", (event) => {
  if (side.querySelector("[data-unsaved]")) event.preventDefault();
});

const linked = side.querySelector("[data-show]")?.closest(".sheet");
if (linked) {
  linked.scrollIntoView();
  moveInto(linked);
}
