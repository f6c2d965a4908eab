// The page behind a private link: one visit, and the last question about moving or cancelling it.

import { drawAppointments } from "./appointments.js";
import { byId, keepingFocus, randomHex, words } from "./dom.js";
import { drawLog } from "./log.js";
import { drawOptions } from "./options.js";
import { request } from "./requests.js";

const token = location.hash.slice(1);
const EXPIRED = 404;
const POLL_SECONDS = 10;

let shown; // the view that is drawn
let isAnAnswer = false; // to a button, which a refresh must not wipe out
let unanswered; // the message to try again, if any
let isBusy = false;

async function fetchView(message) {
  const { view, status } = await request("page/visit", { "Booking-Link": token }, message);
  const expired = { appointments: [], reply: { text: words.link_expired, options: [] } };
  return view ?? (status === EXPIRED ? expired : null);
}

async function sync(message) {
  if (isBusy) return;
  isBusy = true;
  const view = await fetchView(message);
  [isBusy, unanswered, isAnAnswer] = [false, message, Boolean(message)];
  keepingFocus(() => (view ? draw(view) : drawFailure()));
}

// The desk or the chat may have changed the visit.
async function refresh() {
  if (document.hidden) return;
  const before = shown;
  const view = await fetchView();
  if (!view || isBusy || shown !== before) return;
  const part = (each) => JSON.stringify(isAnAnswer ? each?.appointments : each);
  if (part(view) === part(shown)) return;
  isAnAnswer = false;
  keepingFocus(() => draw(view));
}

const choose = (text) => sync({ id: randomHex(16), text });

function draw(view) {
  const { appointments, reply, days, person } = (shown = view);
  drawAppointments(appointments, choose, () => token);
  drawLog(reply ? [{ id: randomHex(4), reply: reply }] : [], []);
  drawOptions([...(reply?.options ?? []), ...(person ? [person] : [])], choose);
  byId("picker").hidden = !days;
  Object.assign(byId("day"), days);
  byId("privacy").hidden = !appointments.length;
  byId("notice").textContent = "";
  byId("retry").hidden = true;
}

function drawFailure() {
  byId("notice").textContent = unanswered ? words.not_sent : words.not_loaded;
  byId("retry").hidden = false;
}

byId("picker").addEventListener("submit", (event) => {
  event.preventDefault();
  choose(`reschedule:date:${byId("day").value}`);
});
byId("retry").addEventListener("click", () => sync(unanswered));
addEventListener("hashchange", () => location.reload());
document.addEventListener("visibilitychange", refresh);
setInterval(refresh, POLL_SECONDS * 1000);

sync();
