// The bars at the top: where to go, and who is waiting.

import { openNewBooking } from "./adding.js";
import { openBlockForm } from "./blocking.js";
import { button, byId, fill, h, icon } from "./dom.js";
import { offer, toast } from "./panel.js";
import { shop, today } from "./shop.js";
import { go, goToDay, place, shownDay } from "./state.js";
import { addDays, dayOf, dayRange, isDay, longDay, weekOf, when } from "./times.js";
import { say, words } from "./words.js";

const TYPING_MS = 250;
const tabs = document.querySelectorAll("[data-view]");
const businesses = h("select", { ariaLabel: words.business });
let lastCounts, typing;

export function currentView() {
  if (place().text) return "search";
  return ["week", "inbox"].includes(place().view) ? place().view : "day";
}

const turn = (pages) => goToDay(addDays(shownDay(), pages * (currentView() === "week" ? 7 : 1)));
const hasSound = () => localStorage.getItem("desk-sound") === "on";

fill(byId("earlier"), icon("back")).onclick = () => turn(-1);
fill(byId("later"), icon("forward")).onclick = () => turn(1);
fill(byId("more"), icon("more"));
byId("today").onclick = () => go({ day: "" });
byId("date").onchange = ({ target }) => isDay(target.value) && goToDay(target.value);
byId("person").onchange = ({ target }) => go({ staff: target.value });
byId("new-booking").onclick = () => openNewBooking({ staff: place().staff });
byId("new-block").onclick = () => openBlockForm();
addEventListener("click", ({ target }) => {
  if (!target.closest("#more")) byId("more").parentNode.open = false;
});
byId("toggle-chat").onclick = () => go({ chat: place().chat ? "" : "open" });
byId("toggle-sound").onclick = () => {
  localStorage.setItem("desk-sound", hasSound() ? "off" : "on");
  chime();
  drawBar();
};
byId("search").oninput = ({ target }) => {
  clearTimeout(typing);
  const search = () => go({ text: target.value.trim() }, { replace: currentView() === "search" });
  typing = setTimeout(() => byId("panel").open || search(), TYPING_MS);
};
businesses.onchange = () => go({ business: businesses.value, staff: "", customer: "" });
for (const tab of tabs) tab.onclick = () => go({ view: tab.dataset.view, text: "", customer: "" });

export function drawSetup() {
  const names = shop.staff.map(({ name }) => [name, name]);
  offer(byId("person"), [["", words.everyone], ...names]).hidden = names.length < 2;
  offer(businesses, Object.entries(shop.businesses), shop.id);
  fill(byId("business"), businesses.length > 1 ? businesses : shop.name);
  if (lastCounts) drawCounts(lastCounts);
}

export function drawBar() {
  const [view, day, { staff, text, chat }] = [currentView(), shownDay(), place()];
  const week = weekOf(day);
  for (const tab of tabs) tab.ariaCurrent = tab.dataset.view === view ? "page" : null;
  byId("toolbar").hidden = !["day", "week"].includes(view);
  byId("heading").textContent = view === "week" ? dayRange(week[0], week[6]) : longDay(day);
  byId("today").classList.toggle("here", day === today());
  if (byId("date").value !== day && document.activeElement !== byId("date")) byId("date").value = day;
  if (document.activeElement !== byId("search")) byId("search").value = text ?? "";
  byId("person").value = shop.staff.some(({ name }) => name === staff) ? staff : "";
  byId("language").hash = location.hash;
  byId("toggle-sound").textContent = hasSound() ? words.sound_off : words.sound_on;
  byId("toggle-chat").textContent = chat ? words.hide_chat : words.show_chat;
  byId("chat").hidden = !chat;
  if (chat && !byId("chat").querySelector("iframe")) {
    byId("chat").append(h("iframe", { src: "../", title: words.customers_view }));
  }
}

/** `counts` says how much there is to do at each business. What the desk itself did is no news. */
export function drawCounts(counts, isOurDoing = false) {
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  const busier = Object.keys(counts).find((id) => counts[id] > lastCounts?.[id]);
  if (busier && !isOurDoing) {
    toast(say("more_to_do", { business: shop.businesses[busier] }));
    chime();
  }
  lastCounts = counts;
  fill(byId("to-do"), String(counts[shop.id])).hidden = !counts[shop.id];
  document.title = `${total ? `(${total}) ` : ""}${words.desk} · ${shop.name}`;
  businesses.classList.toggle("calling", total > counts[shop.id]);
  for (const option of businesses.options) {
    const count = counts[option.value];
    const label = shop.businesses[option.value] + (count ? ` (${count})` : "");
    if (option.text !== label) option.text = label;
  }
}

/** A change that was made elsewhere, which may be on a day that is not in view. */
export function announce(change) {
  if (!["booked", "moved", "cancelled"].includes(change.kind) || !change.name) return;
  const show = () => goToDay(dayOf(change.start), { view: "", text: "", staff: "" });
  const text = say(`news_${change.kind}`, { name: change.name, when: when(change.start) });
  if (!byId("panel").open) toast(text, button(".link", words.show, show));
}

function chime() {
  if (!hasSound()) return;
  const audio = new AudioContext();
  const [tone, volume] = [new OscillatorNode(audio, { frequency: 880 }), new GainNode(audio)];
  volume.gain.setValueAtTime(0.2, 0).exponentialRampToValueAtTime(0.001, 0.8);
  tone.connect(volume).connect(audio.destination);
  tone.onended = () => audio.close();
  tone.start();
  tone.stop(0.8);
}
