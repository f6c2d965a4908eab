// The page behind a private link: one visit, and the last question about moving or cancelling it.

import { drawAppointments } from "./appointments.js";
import { byId, keepingFocus, randomHex, words } from "./dom.js";
import { drawLog } from "./log.js";
import { drawOptions } from "./options.js";
import { request } from "./requests.js";

const token = location.hash.slice(1);
const EXPIRED = 404;

let unanswered; // the message to try again, if any
let isBusy = false;

async function sync(message) {
  if (isBusy) return;
  isBusy = true;
  const { view, status } = await request("page/visit", { "Booking-Link": token }, message);
  isBusy = false;
  unanswered = message;
  keepingFocus(() => (view || status === EXPIRED ? draw(view ?? expired()) : drawFailure()));
}

const choose = (text) => sync({ id: randomHex(16), text });
const expired = () => ({ appointments: [], reply: { text: words.link_expired, options: [] } });

function draw({ appointments, reply, picks_day }) {
  drawAppointments(appointments, choose, () => token);
  drawLog(reply ? [{ id: randomHex(4), reply: reply }] : [], []);
  drawOptions(reply?.options ?? [], choose);
  byId("picker").hidden = !picks_day;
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

sync();
