// One customer's transcript and appointments, and the box to answer them in.

import { openNewBooking } from "./adding.js";
import { newId, post } from "./api.js";
import { openAppointment } from "./appointment.js";
import { nothing, phoneLink } from "./cards.js";
import { button, fill, h, icon, redraw } from "./dom.js";
import { onSubmit, toast, toasting } from "./panel.js";
import { barButton, eraseButton } from "./removing.js";
import { shop } from "./shop.js";
import { go } from "./state.js";
import { stamp, when } from "./times.js";
import { channelOf, dotted, whoIs, words } from "./words.js";

const head = h("header");
const log = h(".log", { role: "log", tabIndex: 0, ariaLabel: words.messages });
const box = h("textarea", {
  rows: 2, maxLength: 4096, placeholder: words.write_reply, ariaLabel: words.write_reply,
});
const caveat = h("p.caveat", words.bot_gets_the_answer);
const composer = h("form.composer",
  h("p.problem", { role: "alert" }), caveat, box, h("button.primary", words.send));
const node = h("section.conversation");
const drafts = new Map(); // what was typed to each customer, while another is open
let attempt = {}; // the same reply again keeps its id, so that a retry counts once
let shown = {};

box.oninput = () => drafts.set(shown.key, box.value);
box.onkeydown = (event) => {
  const hasKeyboard = matchMedia("(pointer: fine)").matches;
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || !hasKeyboard) return;
  event.preventDefault();
  composer.requestSubmit();
};

onSubmit(composer, async () => {
  const [{ key, id }, text] = [shown, box.value];
  if (!text.trim()) return;
  if (attempt.key !== key || attempt.text !== text) attempt = { key, text, id: newId() };
  await post("reply", { customer_id: id, text, request_id: attempt.id });
  attempt = {};
  const typedSince = drafts.get(key) ?? "";
  drafts.set(key, typedSince.startsWith(text) ? typedSince.slice(text.length) : typedSince);
  box.value = drafts.get(shown.key) ?? "";
});

function heading({ customer, is_with_a_person, is_barred, appointments }) {
  const { id, name, phone } = customer;
  const handBack = toasting(async () => {
    await post("hand-back", { customer_id: id });
    toast(words.was_handed_back);
  });
  const takeOver = toasting(() => post("take-over", { customer_id: id }));
  const booksForOthers = appointments.some((each) => each.name !== name);
  const booked = (each) => button(
    ".chip",
    dotted(when(each.start), booksForOthers && each.name, each.service, each.staff),
    () => openAppointment(each.id),
    { key: `booked-${each.id}` },
  );
  const whoAnswers = is_with_a_person ? words.with_a_person : words.bot_is_answering;
  const standing = is_barred ? words.is_barred : whoAnswers;
  return [
    button(".round.back", icon("back"), () => go({ customer: "" }), { ariaLabel: words.back }),
    h(".lines",
      h("h2", whoIs(customer)),
      h("span.muted", dotted(channelOf(customer), standing), phone && " · ", phoneLink(phone))),
    is_with_a_person
      ? button(".quiet", words.hand_back, handBack, { key: "who-answers" })
      : button(".quiet", words.take_over, takeOver, { key: "who-answers" }),
    h(".booked",
      appointments.map(booked),
      button(".link", words.book_for_them, () => openNewBooking({ customer: id, name, phone })),
      is_barred
        ? button(".link", words.unbar, toasting(() => post("unbar", { customer_id: id })))
        : barButton(customer, appointments),
      eraseButton(whoIs(customer), { customer: id })),
  ];
}

const bubble = ({ from, text, at, reason }) =>
  h(`.bubble.${from}`, h("p", text), h("small", dotted(words.senders[from], reason, stamp(at))));

/** Leaves the bubbles that are as they were, so that a screen reader reads only the new ones. */
function extendLog(wanted) {
  const kept = wanted.findIndex((each, index) => !each.isEqualNode(log.children[index] ?? null));
  const from = kept < 0 ? wanted.length : kept;
  for (const stale of [...log.children].slice(from)) stale.remove();
  log.append(...wanted.slice(from));
}

function draw(found) {
  if (!found) {
    shown = {};
    return fill(node, nothing(words.choose_conversation));
  }
  const key = `${shop.id} ${found.customer.id}`;
  const isNew = key !== shown.key;
  const isAtTheEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 80;
  if (isNew) {
    shown = { key, id: found.customer.id };
    box.value = drafts.get(key) ?? "";
    fill(composer.querySelector(".problem"));
    fill(node, head, log, composer);
  }
  redraw(head, heading(found));
  caveat.hidden = found.is_with_a_person;
  extendLog(found.lines.map(bubble));
  if (isNew || isAtTheEnd) requestAnimationFrame(() => (log.scrollTop = log.scrollHeight));
}

export const conversation = { node, draw };
