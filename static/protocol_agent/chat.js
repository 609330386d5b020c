import { fetchElements, oneAtATime, redraw } from "./refresh.js";

const log = document.getElementById("log");
const composer = document.getElementById("composer");
const latestFrames = new Map(); // by turn number: a frame can arrive before its turn is on the page
const askedHere = new Set(); // the numbers of replies to this page's own messages
const POLL_MILLISECONDS = 4000;

function keepingTheEndInView(change) {
  const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 60;
  change();
  if (atEnd) log.scrollTop = log.scrollHeight;
}

function showTextSoFar(frame) {
  const turn = frame && document.getElementById(`turn-${frame.number}`);
  if (turn?.dataset.state !== "pending") return;
  if (turn.dataset.run === frame.run && Number(turn.dataset.sequence) >= frame.sequence) return;
  Object.assign(turn.dataset, { run: frame.run, sequence: frame.sequence });
  turn.querySelector(".turn-text").innerHTML = frame.html; // rendered and made safe by the server
}

function place(turn) {
  const shown = document.getElementById(turn.id);
  const hasEnded = turn.dataset.state !== "pending" && turn.dataset.state !== shown?.dataset.state;
  if (shown) redraw(shown, turn);
  else htmx.process(log.appendChild(turn));
  const number = Number(turn.dataset.number);
  if (turn.dataset.state === "pending") showTextSoFar(latestFrames.get(number));
  else latestFrames.delete(number);
  // A screen reader hears each reply once, when it is whole.
  if (hasEnded && turn.matches(".turn-assistant")) document.getElementById("spoken").textContent = turn.textContent;
  if (hasEnded && askedHere.delete(number)) turn.querySelector("[data-kind=preview]")?.click();
}

const refresh = oneAtATime(async () => {
  const turns = [...log.querySelectorAll(".turn")];
  const unsettled = turns.find((turn) => turn.dataset.state !== "done" || ["pending", "failed"].includes(turn.dataset.filing));
  const first = unsettled?.dataset.number ?? Number(turns.at(-1)?.dataset.number ?? 0) + 1;
  const fresh = await fetchElements(`${log.dataset.url}from/${first}/`);
  keepingTheEndInView(() => fresh.forEach(place));
  document.body.dispatchEvent(new CustomEvent("chat:refreshed"));
});

document.body.addEventListener("live:turn", refresh);
document.body.addEventListener("live:reply", ({ detail: frame }) => {
  const known = latestFrames.get(frame.number);
  if (known?.run !== frame.run || known.sequence < frame.sequence) latestFrames.set(frame.number, frame);
  keepingTheEndInView(() => showTextSoFar(frame));
});
document.body.addEventListener("chat:changed", () => {
  refresh();
  log.focus({ preventScroll: true });
});
// For a lost frame, or a hospital proxy that lets no socket through.
setInterval(() => log.querySelector("[data-state=pending], [data-filing=pending]") && refresh(), POLL_MILLISECONDS);

if (composer) {
  const box = composer.elements.text;
  let sending = "";
  box.addEventListener("keydown", (event) => {
    // Safari ends the composition before this event, and then marks the key with code 229.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    if (box.value.trim()) composer.requestSubmit();
  });
  composer.addEventListener("htmx:beforeSend", () => { sending = box.value; });
  // The box is emptied only once the message is stored, and keeps whatever was typed meanwhile.
  composer.addEventListener("chat:sent", ({ detail }) => {
    askedHere.add(detail.reply);
    document.querySelector(`#turn-${detail.reply} [data-kind=preview]`)?.click(); // it can have come first
    if (box.value.startsWith(sending)) box.value = box.value.slice(sending.length);
    log.scrollTop = log.scrollHeight;
    refresh();
  });
}

log.scrollTop = location.search === "?all" || !log.querySelector(".turn") ? 0 : log.scrollHeight;
