// The inbox: its lists, beside the conversation that is open.

import { openNewBooking } from "./adding.js";
import { get, post } from "./api.js";
import { openAppointment, proposeMove } from "./appointment.js";
import { nothing, phoneLink } from "./cards.js";
import { conversation } from "./conversation.js";
import { button, h, redraw } from "./dom.js";
import { askFirst, finish, toasting } from "./panel.js";
import { eraseButton } from "./removing.js";
import { shop } from "./shop.js";
import { go, place } from "./state.js";
import { askToUnteach, openTeaching } from "./teaching.js";
import { clock, hoursOf, shortDay, stamp, timeOf, when } from "./times.js";
import { channelOf, dotted, nameOf, say, whoIs, wordFor, words } from "./words.js";

const lists = h(".lists");
const node = h(".inbox", lists, conversation.node);

/** It opens the customer's conversation, unless it has something else to `open`. */
function item(key, { customer, title, at, lines, actions, open }) {
  const top = h("span.top", h("strong", title ?? whoIs(customer)), h("span.muted", stamp(at)));
  const onclick = open ?? (customer && (() => go({ customer: customer.id })));
  const isOpen = customer && customer.id === place().customer;
  return h(isOpen ? "li.current" : "li",
    onclick ? button(".opener", [top, lines], onclick, { key }) : h(".opener", top, lines),
    actions && h(".actions", actions));
}

const posting = (label, name, body) => button(".link", label, toasting(() => post(name, body)));
const excerpt = (text) => text && h("span.excerpt", text);

/** What there is to tell someone who cannot be messaged. `was` is when they expect to come. */
function newsFor({ status, start, service, staff }, was) {
  const change = was === start ? "ring_changed" : "ring_moved";
  const news = say(status === "cancelled" ? "ring_cancelled" : change, { was: when(was), now: when(start) });
  return [h("span", news), excerpt(dotted(service, staff))];
}

function sourceOf(text) {
  const [, number, whose] = text.match(/^Calendar (\d+) of (?:the business|(.+))$/) ?? [];
  return number ? say("calendar_of", { number, whose: whose ?? shop.name }) : wordFor("sources", text);
}

/** What sets each kind of task apart. Any other shows its text, and opens its conversation. */
const TASKS = {
  person: ({ id }) => id.startsWith("person-") && { done: words.hand_back },
  ring: ({ booking, text }) => booking && {
    title: nameOf(booking),
    line: newsFor(booking, text.replace(" ", "T")),
    action: !booking.phone && h("span.muted", words.no_phone),
    open: () => openAppointment(booking.id),
  },
  stranded: ({ booking }) => ({
    title: nameOf(booking),
    at: booking.start,
    line: h("span", words.why_stranded[booking.stranded]),
    open: () => openAppointment(booking.id),
    done: words.keep_as_it_is,
  }),
  failing: ({ text }) => ({
    title: sourceOf(text),
    line: h("span.muted", words.tell_the_owner),
  }),
  calendar: ({ text }) => ({
    title: text || words.everyone,
    line: h("span", words.no_times_offered),
    done: null,
  }),
  erase: ({ customer }) => customer && { action: eraseButton(whoIs(customer), { customer: customer.id }) },
};

const ITEMS = {
  tasks(task) {
    const { id, kind, customer, booking, text, reason } = task;
    const own = { done: words.dealt_with, ...(Object.hasOwn(TASKS, kind) && TASKS[kind](task)) };
    return item(id, {
      customer,
      at: task.at,
      title: customer ? null : words.task,
      ...own,
      lines: [
        h("span.badge.late", wordFor("kinds", kind)),
        own.line ?? excerpt(text),
        reason && h("span.warning", reason),
      ],
      actions: [
        phoneLink(booking?.phone ?? customer?.phone),
        own.action,
        own.done && posting(own.done, "tick-off", { task_id: id }),
      ],
    });
  },

  people: ({ customer, at }) => item(customer.id, { customer, at, lines: excerpt(channelOf(customer)) }),

  waiting({ id, customer, wish, is_told }) {
    const { day, service, staff, details } = wish;
    const name = wish.name ?? customer.name;
    const wanted = { day, service, staff, name, details, phone: customer.phone, customer: customer.id };
    const about = dotted(shortDay(day), hoursWished(wish), service, staff);
    const leave = () => post("stop-waiting", { customer_id: customer.id, entry_id: id });
    const book = wish.appointment
      ? () => proposeMove(wish.appointment, { day, time: "" }, toasting(leave))
      : () => openNewBooking(wanted, toasting(leave));
    const summary = h("p.summary", h("strong", name ?? whoIs(customer)), about);
    const leaveAndSay = () => leave().then(() => finish(words.was_removed));
    const remove = () => askFirst(words.remove_question, summary, words.yes_remove, leaveAndSay);
    return item(`waiting-${id}`, {
      customer,
      title: name,
      lines: [h("span", about), is_told && h("span.badge.confirmed", words.was_offered)],
      actions: [button(".link", words.find_a_time, book), button(".link", words.remove, remove)],
    });
  },

  misses: ({ id, customer, text, reply, at, times }) => item(id, {
    customer,
    at,
    title: `“${text}”`,
    lines: [excerpt(reply), times > 1 && h("span.badge", say("times", { count: times }))],
    actions: [
      button(".link", words.teach, () => openTeaching({ questions: [text.replace(/\s+/g, " ")] })),
      posting(words.dealt_with, "tick-off", { task_id: id }),
    ],
  }),

  answers: (taught) => item(taught.id, {
    title: taught.questions.join(" · "),
    lines: excerpt(taught.answer),
    open: () => openTeaching(taught),
    actions: [
      button(".link", words.edit, () => openTeaching(taught)),
      button(".link", words.unteach, () => askToUnteach(taught)),
    ],
  }),

  barred: ({ customer }) => item(customer.id, {
    customer,
    actions: posting(words.unbar, "unbar", { customer_id: customer.id }),
  }),
};

function hoursWished({ day, earliest, latest }) {
  const span = { start: `${day}T${earliest}`, end: `${day}T${latest}` };
  const [isOpenAtStart, isOpenAtEnd] = [timeOf(span.start) === "00:00", timeOf(span.end) === "23:59"];
  if (isOpenAtStart && isOpenAtEnd) return words.any_time;
  if (isOpenAtStart) return say("by_time", { time: clock(span.end) });
  if (isOpenAtEnd) return say("from_time", { time: clock(span.start) });
  return earliest === latest ? clock(span.start) : hoursOf(span);
}

function tab(name, items, shown) {
  const style = name === "tasks" ? "span.count.urgent" : "span.count";
  return button(
    ".chip",
    [words.lists[name], items.length > 0 && h(style, String(items.length))],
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
    const shown = Object.hasOwn(ITEMS, place().list) ? place().list : "tasks";
    const items = found[shown].map(ITEMS[shown]);
    redraw(lists,
      h(".scrolls", { key: `list-${shown}` },
        h(".tabs", Object.keys(ITEMS).map((name) => tab(name, found[name], shown))),
        items.length
          ? [h("p.about", words.about[shown]), h("ul", items)]
          : nothing(words.empty[shown], words.about[shown]),
        shown === "answers" && h("p.about", button(".quiet", words.teach, () => openTeaching()))));
    node.classList.toggle("reading", Boolean(open));
    conversation.draw(open);
    return node;
  },
};
