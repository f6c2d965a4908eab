// The form for a new booking.

import { postingOnce } from "./api.js";
import { h } from "./dom.js";
import { field, finish, offer, openPanel } from "./panel.js";
import { picker, placingForm } from "./picker.js";
import { goToDay, shop, shownDay } from "./state.js";
import { dayOf, when } from "./times.js";
import { say, words } from "./words.js";

const INPUT_TYPES = { phone: "tel", email: "email", number: "number" };

export function labelOf(slot) {
  const own = shop.questions.find((each) => each.slot === slot)?.label;
  const common = Object.hasOwn(words.slots, slot) && words.slots[slot];
  return own || common || slot.replaceAll("_", " ").replace(/./, (first) => first.toUpperCase());
}

/** The business's own questions, and a phone and a note whether or not it asks for them. */
function questions() {
  const asked = shop.questions;
  const hasPhone = asked.some((each) => each.kind === "phone" || each.slot === "phone");
  const hasNote = asked.some((each) => each.slot === "note");
  return [
    ...(hasPhone ? [] : [{ slot: "phone", kind: "phone" }]),
    ...asked,
    ...(hasNote ? [] : [{ slot: "note", kind: "text" }]),
  ];
}

function controlFor({ kind, choices }, value) {
  const blank = ["", "—"];
  if (kind === "choice") return offer(h("select"), [blank, ...choices.map((c) => [c, c])], value);
  if (kind === "yes_no") {
    return offer(h("select"), [blank, ["true", words.yes], ["false", words.no]], value);
  }
  const type = INPUT_TYPES[kind] ?? "text";
  return h("input", { type, value, step: "any", maxLength: 1000, autocomplete: "off" });
}

function answerIn({ kind }, { value }) {
  if (kind === "yes_no") return value === "true";
  return kind === "number" ? Number(value) : value.trim();
}

/** `wanted` may give a day, time, service, staff, name, phone, customer or details. */
export function openNewBooking(wanted = {}, afterwards = null) {
  const choice = picker({ day: shownDay(), ...wanted });
  const name = h("input", {
    value: wanted.name ?? "", required: true, pattern: ".*\\S.*", maxLength: 200,
    autocomplete: "off", autofocus: !wanted.name,
  });
  const asked = questions().map((question) => {
    const remembered = question.remember ? wanted.details?.[question.slot] : null;
    const known = remembered ?? (question.kind === "phone" ? wanted.phone : null);
    const control = controlFor(question, String(known ?? ""));
    return { question, control, node: field(labelOf(question.slot), control) };
  });
  const showThoseThatApply = () => {
    for (const { question, node } of asked) {
      node.hidden = question.services?.includes(choice.service.value) === false;
    }
  };
  choice.service.addEventListener("input", showThoseThatApply);
  showThoseThatApply();

  const post = postingOnce("book");
  async function book(placed) {
    const given = asked.filter(({ node, control }) => !node.hidden && control.value.trim());
    const answers = given.map(({ question, control }) => [question.slot, answerIn(question, control)]);
    const made = await post({
      ...placed,
      name: name.value,
      service: choice.service.value || null,
      customer_id: wanted.customer ?? null,
      details: Object.fromEntries(answers),
    });
    finish(say("booked_for", { name: made.name, when: when(made.start) }));
    if (afterwards) await afterwards();
    else goToDay(dayOf(made.start));
  }

  const [first, ...rest] = asked.map(({ node }) => node);
  const fields = [h(".pair", field(words.name, name), first), choice.fields, rest];
  openPanel(words.new_booking, placingForm(choice, fields, words.book, book));
}
