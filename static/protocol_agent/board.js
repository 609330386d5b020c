import { fetchElements, oneAtATime, redraw } from "./refresh.js";

const board = document.getElementById("board");

function dropSettledRefusals() {
  for (const link of board.querySelectorAll("[data-open-stage]")) {
    if (document.getElementById(`stage-${link.dataset.openStage}`).dataset.status !== "completed") continue;
    (link.parentElement.children.length > 1 ? link : link.closest("[role=alert]")).remove();
  }
}

const refresh = oneAtATime(async () => {
  const [fresh] = await fetchElements(board.dataset.url);
  if (!fresh) return;
  for (const part of [...fresh.children]) {
    const shown = document.getElementById(part.id);
    if (!shown.matches(".stage-open") && !shown.querySelector(".htmx-request")) redraw(shown, part);
  }
  dropSettledRefusals();
  board.dataset.revision = fresh.dataset.revision;
  document.getElementById("focus").value = fresh.dataset.focus;
});

document.body.addEventListener("live:board", ({ detail }) => {
  if (detail.revision !== Number(board.dataset.revision)) refresh();
});

// This person has seen their own change, so it does not make their other open forms stale.
document.body.addEventListener("stage:saved", ({ detail }) => {
  for (const revision of board.querySelectorAll("[name=revision]")) {
    if (Number(revision.value) === detail.revision - 1) revision.value = detail.revision;
  }
  refresh();
});

function showWaivers() {
  for (const box of board.querySelectorAll("[data-waives]")) {
    document.getElementById(box.dataset.waives).readOnly = box.checked;
  }
}

function moveInto(stage) {
  const next = ["[role=alert]", "[aria-invalid=true]", "textarea, select", "button"].map((part) => stage.querySelector(part));
  stage.scrollIntoView({ block: "nearest" });
  next.find(Boolean)?.focus();
}

board.addEventListener("htmx:afterSwap", ({ target }) => {
  if (!target.matches(".stage")) return;
  showWaivers();
  moveInto(target);
});

board.addEventListener("input", ({ target }) => {
  target.form.toggleAttribute("data-unsaved", true);
  showWaivers();
});

board.addEventListener("click", ({ target }) => {
  const code = target.closest("[data-open-stage]")?.dataset.openStage;
  if (!code) return;
  const opener = document.getElementById(`${code}-open`);
  if (opener) opener.click();
  else moveInto(document.getElementById(`stage-${code}`));
});

window.addEventListener("beforeunload", (event) => {
  if (board.querySelector("[data-unsaved]")) event.preventDefault();
});
