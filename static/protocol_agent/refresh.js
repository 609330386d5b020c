// Fetching parts of the page again. The database is the truth; a frame only says that something changed.

export async function fetchElements(url) {
  const response = await fetch(url, { headers: { "HX-Request": "true" } });
  if (!response.ok) return [];
  const template = document.createElement("template");
  template.innerHTML = await response.text();
  return [...template.content.children];
}

// Calls made while `work` runs are answered by one more run after it, so the last word is always the newest.
export function oneAtATime(work) {
  let running = false;
  let again = false;
  return async function run() {
    if (running) { again = true; return; }
    running = true;
    await work().catch(console.warn); // offline: the socket asks again when it reconnects
    running = false;
    if (again) { again = false; run(); }
  };
}

// Leaves an element alone when the server's copy has not changed, so that selections and open details stay.
const drawnFrom = new WeakMap();
export function redraw(shown, fresh) {
  const source = fresh.outerHTML;
  if ((drawnFrom.get(shown) ?? shown.outerHTML) === source) return;
  const focused = shown.contains(document.activeElement) && document.activeElement.id;
  drawnFrom.set(fresh, source);
  shown.replaceWith(fresh);
  htmx.process(fresh);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}
