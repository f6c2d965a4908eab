// The page holds no conversation of its own: it draws the server's view of it, plus the outbox.

import { drawAppointments } from "./appointments.js";
import { drawChanges, lastSeen } from "./changes.js";
import { byId, keepingFocus, words } from "./dom.js";
import { identity, isFramed } from "./frame.js";
import { drawInspector } from "./inspector.js";
import { drawLog } from "./log.js";
import { drawOptions } from "./options.js";
import * as outbox from "./outbox.js";
import { NO_ANSWER, request } from "./requests.js";
import { onChangeInAnotherTab } from "./storage.js";

const LONGEST_PAUSE_SECONDS = 30;
const POLL_SECONDS = 10;
const HAND_OFF_POLL_SECONDS = 5;
const NO_COOKIE = 403;
// These say nothing against the message itself.
const PASSING = [NO_ANSWER, NO_COOKIE, 408, 429, 502, 503, 504];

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
  let message, answer;
  do {
    message = outbox.next();
    answer = await request(message ? "page/messages" : "page/conversation", identity, message);
    if (answer.view) succeeded(message, answer.view);
    else failed(message, answer.status);
    draw();
  } while (outbox.next() && (answer.view || outbox.next().id !== message?.id));
  isBusy = false;
  if (failure !== NO_COOKIE) timer = setTimeout(wake, Math.max(answer.wait || 0, pause()) * 1000);
}

function succeeded(message, fresh) {
  if (message) outbox.remove(message.id);
  [view, failure, failuresInARow] = [fresh, null, 0];
}

function failed(message, status) {
  if (message && !PASSING.includes(status)) outbox.countRefusal(message.id);
  failure = status;
  failuresInARow += 1;
}

function pause() {
  if (failure !== null) return Math.min(2 ** (failuresInARow - 1), LONGEST_PAUSE_SECONDS);
  return view.handed_off ? HAND_OFF_POLL_SECONDS : POLL_SECONDS;
}

// Nothing can arrive for someone who has never written, and a hidden page catches up when shown.
function wake() {
  const isListening = !document.hidden && view?.exchanges.length !== 0;
  if (outbox.next() || isListening) sync();
}

const seen = () => (view ? (view.exchanges.at(-1)?.id ?? "") : lastSeen());

function send(text, label = text) {
  outbox.add(text, label, seen());
  failure = null;
  draw();
  sync();
}

function draw() {
  keepingFocus(() => {
    const { exchanges = [], appointments = [], options = [], drafts } = view ?? {};
    const unsent = outbox.all().map((message) => ({
      ...message,
      state: outbox.isSetAside(message) ? "refused" : "waiting",
    }));
    const isSending = Boolean(outbox.next());
    const hasNews = drawLog(exchanges, unsent, appointments);
    const hasChanges = view && drawChanges(view);
    drawOptions(isSending ? [] : options, send);
    drawAppointments(appointments, send, ({ link }) => isFramed && link);
    drawInspector(drafts);
    byId("invitation").hidden = !view || exchanges.length > 0 || unsent.length > 0;
    byId("typing").hidden = !isSending || failure !== null;
    const hasNotice = drawStatus(unsent.some(outbox.isSetAside));
    if (hasNews || hasChanges || (hasNotice && unsent.length)) scrollToEnd();
  });
  // The restored conversation is not read aloud; what follows it is.
  if (view) requestAnimationFrame(() => byId("log").setAttribute("aria-live", "polite"));
}

// Returns whether the notice has changed.
function drawStatus(isAnySetAside) {
  const text = notice(isAnySetAside);
  const isNew = byId("notice").textContent !== text;
  if (isNew) byId("notice").textContent = text;
  byId("retry").hidden = (failure === null && !isAnySetAside) || failure === NO_COOKIE;
  byId("discard").hidden = !isAnySetAside;
  return isNew;
}

function notice(isAnySetAside) {
  if (failure === NO_COOKIE) return words.needs_cookies;
  if (failure === 429 && outbox.next()) return words.too_fast;
  if (isAnySetAside || (failure !== null && outbox.next())) return words.not_sent;
  if (failure !== null) return words.not_loaded;
  const hasLastWord = Boolean(view?.exchanges.at(-1)?.text); // a person's line has no text of ours
  return view?.handed_off && hasLastWord ? words.handed_off : "";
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
byId("retry").addEventListener("click", () => {
  outbox.restoreSetAside(seen());
  sync();
});
byId("discard").addEventListener("click", () => {
  outbox.discardSetAside();
  sync();
});
addEventListener("online", sync);
onChangeInAnotherTab(outbox.KEY, sync);
document.addEventListener("visibilitychange", () => document.hidden || sync());
new ResizeObserver(scrollToEnd).observe(byId("scroller")); // as when a phone's keyboard opens

draw();
sync();
