// The page holds no conversation of its own: it draws the server's view of it, plus the outbox.

import { drawAppointments } from "./appointments.js";
import { byId, drawEach, element, words } from "./dom.js";
import { drawInspector } from "./inspector.js";
import { drawLog } from "./log.js";
import * as outbox from "./outbox.js";

const TIMEOUT_SECONDS = 30;
const LONGEST_PAUSE_SECONDS = 30;
const HAND_OFF_POLL_SECONDS = 5;
const NO_ANSWER = 0;
const PASSING = [NO_ANSWER, 408, 429, 502, 503, 504];

let view = null;
let failure = null; // the last request's status, if it failed
let failuresInARow = 0;
let isBusy = false;
let timer;

// Sends what is waiting, in order; with nothing waiting, fetches the view.
async function sync() {
  if (isBusy) return;
  isBusy = true;
  clearTimeout(timer);
  do {
    const [message] = outbox.waiting;
    const answer = await request(message);
    if (!answer.view) {
      failed(answer);
      break;
    }
    if (message) outbox.removeFirst();
    [view, failure, failuresInARow] = [answer.view, null, 0];
    draw();
  } while (outbox.waiting.length);
  isBusy = false;
  if (failure === null && view.handed_off) syncIn(HAND_OFF_POLL_SECONDS);
}

async function request(message) {
  const post = message && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ message_id: message.id, text: message.text }),
  };
  try {
    const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
    const response = await fetch(post ? "page/messages" : "page/conversation", { ...post, signal });
    if (response.ok) return { view: await response.json() };
    return { status: response.status, wait: Number(response.headers.get("Retry-After")) };
  } catch {
    return { status: NO_ANSWER };
  }
}

function failed({ status, wait }) {
  failure = status;
  const pause = Math.min(2 ** failuresInARow++, LONGEST_PAUSE_SECONDS);
  if (PASSING.includes(status)) syncIn(Math.max(wait || 0, pause));
  draw();
}

function syncIn(seconds) {
  timer = setTimeout(sync, seconds * 1000);
}

function send(text, label = text) {
  // A message that the server keeps refusing must not hold up the ones after it.
  if (failure !== null && !PASSING.includes(failure) && !isBusy) outbox.removeFirst();
  failure = null;
  outbox.add(text, label);
  draw();
  sync();
}

function draw() {
  const exchanges = view?.exchanges ?? [];
  const isSending = outbox.waiting.length > 0;
  const isFresh = view !== null && !exchanges.length && !isSending;
  const starters = words.starters.map((label) => ({ label, value: label }));
  const options = isFresh ? starters : (exchanges.at(-1)?.reply?.options ?? []);
  const hasNews = drawLog(exchanges, outbox.waiting);
  drawEach(byId("options"), isSending ? [] : options, optionButton);
  drawAppointments(view?.appointments ?? []);
  drawInspector(view?.drafts);
  byId("invitation").hidden = !isFresh;
  byId("typing").hidden = !isSending || failure !== null;
  byId("retry").hidden = failure === null || failure === 403;
  if (byId("notice").textContent !== notice()) byId("notice").textContent = notice();
  if (hasNews || (isSending && failuresInARow === 1)) scrollToEnd();
  // The restored conversation is not read aloud; what follows it is.
  if (view) requestAnimationFrame(() => byId("log").setAttribute("aria-live", "polite"));
}

function notice() {
  if (failure === null) return view?.handed_off ? words.handed_off : "";
  if (failure === 403) return words.needs_cookies;
  if (failure === 429) return words.too_fast;
  return outbox.waiting.length ? words.not_sent : words.not_loaded;
}

function optionButton({ label, value }) {
  const onclick = (event) => {
    if (event.detail > 1) return; // the second half of a double click, on the next question
    // The button is about to go. Focus on the field would raise a phone's keyboard.
    byId(matchMedia("(pointer: fine)").matches ? "text" : "scroller").focus();
    send(value, label);
  };
  return element("button", { type: "button", onclick }, label);
}

function scrollToEnd() {
  byId("scroller").scrollTop = byId("scroller").scrollHeight;
}

byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = byId("text").value.trim();
  byId("text").value = "";
  byId("text").focus();
  if (text) send(text);
});
byId("retry").addEventListener("click", sync);
addEventListener("online", sync);
document.addEventListener("visibilitychange", () => document.hidden || sync());
new ResizeObserver(scrollToEnd).observe(byId("scroller")); // as when a phone's keyboard opens

draw();
sync();
