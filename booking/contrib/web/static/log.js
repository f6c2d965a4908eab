// The bubbles. Each is made once and then left in place, so a screen reader announces only news.

import { byId, element, words } from "./dom.js";

const log = byId("log");
let bubbles = new Map();

// Returns whether anything was added.
export function drawLog(exchanges, waiting) {
  const before = bubbles;
  bubbles = new Map();
  const keep = (side, id, text) => {
    const key = `${side} ${id}`;
    bubbles.set(key, before.get(key) ?? bubble(side, text));
    return bubbles.get(key);
  };
  for (const { id, text, reply } of exchanges) {
    if (text) keep("mine", id, text).classList.remove("waiting");
    if (reply) keep("theirs", id, withWholeTimes(reply.text));
  }
  for (const { id, label } of waiting) {
    if (!bubbles.has(`mine ${id}`)) keep("mine", id, label).classList.add("waiting");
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
    { className: `bubble ${side}` },
    element("span", { className: "unseen" }, `${speaker}: `),
    element("p", { dir: "auto" }, text),
  );
}
