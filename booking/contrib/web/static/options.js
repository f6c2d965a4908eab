// The buttons under a reply. New ones appear where the last were, under a finger that may be
// about to tap again, so after a tap they are deaf for a moment.

import { byId, drawEach, element } from "./dom.js";

const SLOWEST_DOUBLE_TAP_MS = 1000;
let deafness = null;

export function drawOptions(options, choose) {
  drawEach(byId("options"), options, ({ label, value }) => button(label, () => choose(value, label)));
}

export function button(label, choose) {
  const onclick = (event) => {
    const isTap = event.detail > 0; // and not a key
    if (isTap && deafness) return;
    if (isTap) setDeafness(setTimeout(() => setDeafness(null), SLOWEST_DOUBLE_TAP_MS));
    choose();
  };
  const ariaDisabled = String(deafness !== null);
  return element("button", { type: "button", className: "choice", ariaDisabled, onclick }, label);
}

function setDeafness(timer) {
  deafness = timer;
  for (const each of document.querySelectorAll(".choice")) each.ariaDisabled = String(timer !== null);
}
