// The bubbles. Each is made once and then left in place, so a screen reader announces only news.

import { privateLink } from "./appointments.js";
import { byId, element, words } from "./dom.js";

const log = byId("log");
let bubbles = new Map();

// Returns whether anything was added.
export function drawLog(exchanges, unsent, appointments = []) {
  const before = bubbles;
  bubbles = new Map();
  const keep = (side, id, text, state = "") => {
    const key = `${side} ${id}`;
    bubbles.set(key, before.get(key) ?? bubble(side, text));
    return Object.assign(bubbles.get(key), { className: `bubble ${side} ${state}` });
  };
  for (const { id, text, reply, appointment } of exchanges) {
    if (text) keep("mine", id, text);
    const token = appointments.find(({ parts }) => parts.includes(appointment))?.link;
    if (reply) setLink(keep("theirs", id, withWholeTimes(reply.text)), token);
  }
  for (const { id, label, state } of unsent) {
    if (!bubbles.has(`mine ${id}`)) keep("mine", id, label, state);
  }
  for (const [key, old] of before) if (!bubbles.has(key)) old.remove();
  [...bubbles.values()].forEach((each, place) => {
    if (log.children[place] !== each) log.insertBefore(each, log.children[place] ?? null);
  });
  return [...bubbles.keys()].some((key) => !before.has(key));
}

// A line must not break inside "4:00 pm".
const withWholeTimes = (text) => text.replace(/(\d) ([ap]m)\b/g, "$1\u00a0$2");

function bubble(side, text) {
  const speaker = side === "mine" ? words.you : document.body.dataset.name;
  return element(
    "div",
    {},
    element("span", { className: "unseen" }, `${speaker}: `),
    element("p", { dir: "auto" }, text),
  );
}

function setLink(bubble, token) {
  const link = bubble.querySelector("a");
  if (!token) link?.remove();
  else if (!link) bubble.append(privateLink(token, words.keep_link));
}
