// Barring and erasing. One person may have booked by phone and from several browsers.

import { get, post } from "./api.js";
import { button, h } from "./dom.js";
import { askFirst, checkbox, finish, ticked, toasting } from "./panel.js";
import { go } from "./state.js";
import { when } from "./times.js";
import { dotted, isAlike, say, whoIs, words } from "./words.js";

const LONGEST_SEARCH = 100;
const digitsOf = (phone) => phone?.replace(/\D/g, "");
const ownerOf = (booking) => booking.customer ?? booking.visit ?? booking.id;

/** Bookings that may be theirs too. Names and networks are shared, so a person decides. */
function candidates(advice, bookings, isLikely = () => false) {
  const boxes = bookings.map((each) => checkbox(isLikely(each)));
  const rows = bookings.map(({ name, phone, start, service }, index) =>
    ticked(dotted(name, phone, when(start), service), boxes[index]));
  const chosen = () => bookings.filter((_, index) => boxes[index].checked);
  return [chosen, rows.length > 0 && h(".group", h("p.notice", advice), rows)];
}

async function askToBar(customer, { length: count }) {
  const nearby = await get("same-network", { customer: customer.id });
  const [chosen, others] = candidates(words.same_network, nearby);
  const [cancel, notify] = [checkbox(true), checkbox(true)];
  async function bar() {
    const barOne = (customer_id, cancel) => post("bar", { customer_id, cancel, notify: notify.checked });
    for (const other of new Set(chosen().map(ownerOf))) await barOne(other, true);
    await barOne(customer.id, cancel.checked);
    finish(say("was_barred", { name: whoIs(customer) }));
  }
  const about = [
    h("p.summary", h("strong", whoIs(customer)), words.what_barring_does),
    customer.id.startsWith("web:") && h("p.muted", words.bars_the_network),
    count > 0 && ticked(say("cancel_theirs", { count }), cancel),
    others,
    count + nearby.length > 0 && ticked(words.tell_them, notify),
  ];
  askFirst(words.bar_question, about, words.yes_bar, bar);
}

/** `whom` has a `customer`, or is the booking of someone who has no chat. */
async function askToErase(name, whom) {
  const found = await get("search", { text: name.slice(0, LONGEST_SEARCH), all: true });
  const namesakes = found.filter((each) => isAlike(each.name, name) && ownerOf(each) !== ownerOf(whom));
  // In a chat anyone can give another's name and number, so only the desk's own are trusted.
  const number = !whom.customer && digitsOf(whom.phone);
  const isLikely = (each) => Boolean(number) && !each.customer && digitsOf(each.phone) === number;
  const [chosen, others] = candidates(words.same_name, namesakes, isLikely);
  async function erase() {
    for (const { customer, id } of [...chosen(), whom]) {
      await post("erase", customer ? { customer_id: customer } : { appointment_id: id });
    }
    go({ customer: "" });
    finish(words.was_erased);
  }
  const about = h("p.summary", h("strong", name), words.what_erasing_does);
  askFirst(words.erase_question, [about, others], words.yes_erase, erase);
}

export const barButton = (customer, bookings) =>
  button(".link.danger", words.bar, toasting(() => askToBar(customer, bookings)));
export const eraseButton = (name, whom) =>
  button(".link.danger", words.erase, toasting(() => askToErase(name, whom)));
