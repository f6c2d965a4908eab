// Blocking time: the form, who is in the way, and what became of them.

import { newId, post } from "./api.js";
import { openAppointment } from "./appointment.js";
import { mayMissANotice, phoneLink, row } from "./cards.js";
import { button, fill, h } from "./dom.js";
import { checkbox, closePanel, field, finish, form, offer, openPanel, ticked } from "./panel.js";
import { shop } from "./shop.js";
import { place, shownDay } from "./state.js";
import { addDays, dayOf, timeOf, when } from "./times.js";
import { dotted, nameOf, say, words } from "./words.js";

const READING_MS = 800;

/** The form's values for a block. One that ends at midnight is for whole days if it starts then. */
function valuesOf({ start, end }) {
  const isAllDay = timeOf(start) === "00:00" && timeOf(end) === "00:00";
  if (isAllDay) return { isAllDay, first: dayOf(start), last: addDays(dayOf(end), -1) };
  return { first: dayOf(start), last: dayOf(end), from: timeOf(start), until: timeOf(end) };
}

/** The colleague is not named, since the least booked one is chosen only as the block is made. */
function fateOf({ goes_to, staff }) {
  if (!goes_to) return h("span.warning", words.will_be_cancelled);
  return h("span", goes_to === staff ? words.will_stay : words.will_go_to_a_colleague);
}

/** For a new block, or to change an `old` one. */
export function openBlockForm(old = null) {
  const was = old ? valuesOf(old) : { first: shownDay(), last: shownDay() };
  const input = (type, value = "") => h("input", { type, value, required: true, max: "2999-12-31" });
  const names = shop.staff.map(({ name }) => [name, name]);
  const staff = offer(h("select"), [["", words.everyone], ...names], (old ?? place()).staff);
  const [first, last] = [input("date", was.first), input("date", was.last)];
  const [from, until] = [input("time", was.from), input("time", was.until)];
  const allDay = checkbox(Boolean(was.isAllDay));
  const reason = h("input", { value: old?.name ?? "", maxLength: 200, autocomplete: "off" });
  const obstacles = h(".obstacles", { role: "status" });
  const label = old ? words.save : words.block;
  const submit = h("button.primary", label);
  const request_id = newId();
  let displacing = [];

  function showInTheWay(found) {
    const hasBlock = found.some((each) => each.status === "blocked");
    const count = found.length;
    displacing = hasBlock ? [] : found;
    const fate = found.some((each) => each.goes_to) ? words.what_displacing_does : words.all_are_cancelled;
    const visits = found.some((each) => each.visit) ? words.visits_go_whole : "";
    const advice = hasBlock ? words.block_in_the_way : `${fate} ${visits}`;
    fill(obstacles, count > 0 && [
      h("p.notice", h("strong", say("in_the_way", { count })), " ", advice),
      h(".rows", found.map((each) => row(each, openAppointment, !hasBlock && fateOf(each)))),
    ]);
    fill(submit, displacing.length ? say("block_and_displace", { count }) : label);
    submit.classList.toggle("danger", displacing.length > 0);
    if (!count) return;
    obstacles.scrollIntoView({ block: "nearest" });
    // A second tap that was meant for "Block" must not displace anyone.
    submit.disabled = true;
    setTimeout(() => (submit.disabled = false), READING_MS);
  }

  async function block() {
    const answer = await post("block", {
      start: `${first.value}T${allDay.checked ? "00:00" : from.value}:00`,
      end: allDay.checked ? `${addDays(last.value, 1)}T00:00:00` : `${last.value}T${until.value}:00`,
      staff: staff.value || null,
      reason: reason.value.trim() || null,
      replacing: old?.id,
      displacing: displacing.map((each) => each.id),
      request_id,
    });
    if (answer.in_the_way) return showInTheWay(answer.in_the_way);
    const isAsItWas = (each, index) => each.revision === displacing[index].revision;
    const displaced = answer.displaced.filter((each, index) => !isAsItWas(each, index));
    if (displaced.length) showDisplaced(displaced);
    else finish(words.was_blocked);
  }

  let previousFirst = first.value;
  first.oninput = () => {
    if (last.value === previousFirst || last.value < first.value) last.value = first.value;
    previousFirst = first.value;
  };
  allDay.oninput = () => (from.disabled = until.disabled = allDay.checked);
  allDay.oninput();
  const node = form([
    names.length > 0 && field(words.person, staff),
    h(".pair", field(words.first_day, first), field(words.from, from)),
    h(".pair", field(words.last_day, last), field(words.until, until)),
    ticked(words.all_day, allDay),
    field(words.reason, reason),
    obstacles,
  ], submit, block);
  node.addEventListener("input", ({ target }) => target === reason || showInTheWay([]));
  openPanel(old ? words.change_block : words.block_time, node);
}

function showDisplaced(bookings) {
  const outcome = (booking) => {
    const fate = booking.status === "cancelled" ? words.cancelled : say("now_with", booking);
    const doubt = booking.customer ? mayMissANotice(booking) && words.may_miss_it : words.please_call;
    const told = doubt
      ? h("span.warning", doubt, " ", phoneLink(booking.phone))
      : h("span.muted", words.being_told);
    return h(".row", h("span.lines",
      h("strong", nameOf(booking)), h("span", dotted(when(booking.start), fate)), told));
  };
  openPanel(
    words.was_blocked,
    h(".rows", bookings.map(outcome)),
    h(".actions", button(".primary", words.done, closePanel)),
  );
}
