// The inbox: four lists, beside the conversation that is open.

import { openNewBooking } from "./adding.js";
import { get, post } from "./api.js";
import { proposeMove } from "./appointment.js";
import { nothing, phoneLink } from "./cards.js";
import { conversation } from "./conversation.js";
import { button, h, redraw } from "./dom.js";
import { toasting } from "./panel.js";
import { go, place, stamp } from "./state.js";
import { hoursOf, shortDay, timeOf } from "./times.js";
import { dotted, say, whoIs, words } from "./words.js";

const lists = h(".lists");
const node = h(".inbox", lists, conversation.node);

function item(key, customer, { title, at, lines, actions }) {
  const open = button(
    ".opener",
    [h("span.top", h("strong", title ?? whoIs(customer)), h("span.muted", stamp(at))), lines],
    () => go({ customer: customer.id }),
    { key },
  );
  const isOpen = customer.id === place().customer;
  return h(isOpen ? "li.current" : "li", open, actions && h(".actions", actions));
}

const dismiss = (key) => button(".link", words.dealt_with, toasting(() => post("dismiss", { key })));

const ITEMS = {
  people: ({ customer, text, at, is_answered }) => item(customer.id, customer, {
    at,
    lines: [
      h("span.excerpt", text),
      is_answered ? h("span.badge", words.answered) : h("span.badge.late", words.needs_reply),
    ],
  }),

  undelivered: ({ key, customer, text, at, has_failed, reason }) => item(key, customer, {
    at,
    lines: [
      h("span.excerpt", text),
      h("span.warning", dotted(has_failed ? words.failed : words.queued, reason)),
    ],
    actions: [phoneLink(customer.phone), dismiss(key)],
  }),

  waiting({ customer, wish, is_told }, index) {
    const { day, service, staff } = wish;
    const name = wish.name ?? customer.name;
    const span = { start: `${day}T${wish.earliest}`, end: `${day}T${wish.latest}` };
    const isAnyTime = timeOf(span.start) === "00:00" && timeOf(span.end) === "23:59";
    const wanted = { day, service, staff, name, phone: customer.phone, customer: customer.id };
    const leave = toasting(() => post("stop-waiting", { customer_id: customer.id, day }));
    const book = wish.appointment
      ? () => proposeMove(wish.appointment, { day, time: "" }, leave)
      : () => openNewBooking(wanted, leave);
    return item(`waiting-${index}`, customer, {
      title: name,
      lines: [
        h("span", dotted(shortDay(day), isAnyTime ? words.any_time : hoursOf(span), service, staff)),
        is_told && h("span.badge.confirmed", words.was_offered),
      ],
      actions: [button(".link", words.find_a_time, book), button(".link", words.remove, leave)],
    });
  },

  misses: ({ key, customer, text, reply, at, count }) => item(key, customer, {
    title: `“${text}”`,
    at,
    lines: [h("span.excerpt", reply), count > 1 && h("span.badge", say("times", { count }))],
    actions: dismiss(key),
  }),
};

function tab(name, items, shown) {
  const count = name === "people" ? items.filter((each) => !each.is_answered).length : items.length;
  const style = name === "people" ? "span.count.urgent" : "span.count";
  return button(
    ".chip",
    [words.lists[name], count > 0 && h(style, String(count))],
    () => go({ list: name, customer: "" }),
    { key: name, ariaPressed: name === shown },
  );
}

export const inbox = {
  async load() {
    const { customer } = place();
    return Promise.all([get("inbox"), customer && get("conversation", { customer })]);
  },
  draw([found, open]) {
    const shown = Object.hasOwn(ITEMS, place().list) ? place().list : "people";
    const items = found[shown].map(ITEMS[shown]);
    redraw(lists,
      h(".tabs", Object.keys(ITEMS).map((name) => tab(name, found[name], shown))),
      h(".scrolls", { key: `list-${shown}` },
        items.length
          ? [h("p.about", words.about[shown]), h("ul", items)]
          : nothing(words.empty[shown], words.about[shown])));
    node.classList.toggle("reading", Boolean(open));
    conversation.draw(open);
    return node;
  },
};
