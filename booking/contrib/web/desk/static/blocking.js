// Blocking time: the form, who is in the way, and what became of them.

import { postingOnce } from "./api.js";
import { openAppointment } from "./appointment.js";
import { mayMissANotice, phoneLink, row, whenIs } from "./cards.js";
import { button, fill, h } from "./dom.js";
import { checkbox, closePanel, field, finish, form, offer, openPanel, ticked } from "./panel.js";
import { place, shop, shownDay } from "./state.js";
import { addDays } from "./times.js";
import { dotted, nameOf, say, words } from "./words.js";

const READING_MS = 800;

export function openNewBlock() {
  const input = (type, value) => h("input", { type, value, required: true, max: "2999-12-31" });
  const names = shop.staff.map(({ name }) => [name, name]);
  const staff = offer(h("select"), [["", words.everyone], ...names], place().staff);
  const [first, last] = [input("date", shownDay()), input("date", shownDay())];
  const [from, until] = [input("time", ""), input("time", "")];
  const allDay = checkbox(false);
  const reason = h("input", { maxLength: 200, autocomplete: "off" });
  const obstacles = h(".obstacles", { role: "status" });
  const submit = h("button.primary", words.block);
  const post = postingOnce("block");
  let displacing = [];

  function showInTheWay(found) {
    const hasBlock = found.some((each) => each.status === "blocked");
    const count = found.length;
    displacing = hasBlock ? [] : found.map((each) => each.id);
    const fate = staff.value && names.length > 1 ? words.what_displacing_does : words.all_are_cancelled;
    const advice = hasBlock ? words.block_in_the_way : fate;
    fill(obstacles, count > 0 && [
      h("p.notice", h("strong", say("in_the_way", { count })), " ", advice),
      h(".rows", found.map((each) => row(each, openAppointment))),
    ]);
    fill(submit, displacing.length ? say("block_and_displace", { count }) : words.block);
    submit.classList.toggle("danger", displacing.length > 0);
    if (!count) return;
    obstacles.scrollIntoView({ block: "nearest" });
    // A second tap that was meant for "Block" must not displace anyone.
    submit.disabled = true;
    setTimeout(() => (submit.disabled = false), READING_MS);
  }

  async function block() {
    const answer = await post({
      start: `${first.value}T${allDay.checked ? "00:00" : from.value}:00`,
      end: allDay.checked ? `${addDays(last.value, 1)}T00:00:00` : `${last.value}T${until.value}:00`,
      staff: staff.value || null,
      reason: reason.value.trim() || null,
      displacing,
    });
    if (answer.in_the_way) showInTheWay(answer.in_the_way);
    else if (answer.displaced.length) showDisplaced(answer.displaced);
    else finish(words.was_blocked);
  }

  let previousFirst = first.value;
  first.oninput = () => {
    if (last.value === previousFirst || last.value < first.value) last.value = first.value;
    previousFirst = first.value;
  };
  allDay.oninput = () => (from.disabled = until.disabled = allDay.checked);
  const node = form([
    names.length > 0 && field(words.person, staff),
    h(".pair", field(words.first_day, first), field(words.from, from)),
    h(".pair", field(words.last_day, last), field(words.until, until)),
    ticked(words.all_day, allDay),
    field(words.reason, reason),
    obstacles,
  ], submit, block);
  node.addEventListener("input", ({ target }) => target === reason || showInTheWay([]));
  openPanel(words.block_time, node);
}

function showDisplaced(bookings) {
  const outcome = (booking) => {
    const fate = booking.status === "cancelled" ? words.cancelled : say("now_with", booking);
    const doubt = booking.customer ? mayMissANotice(booking) && words.may_miss_it : words.please_call;
    const told = doubt
      ? h("span.warning", doubt, " ", phoneLink(booking.phone))
      : h("span.muted", words.being_told);
    return h(".row", h("span.lines",
      h("strong", nameOf(booking)), h("span", dotted(whenIs(booking), fate)), told));
  };
  openPanel(
    words.was_blocked,
    h(".rows", bookings.map(outcome)),
    h(".actions", button(".primary", words.done, closePanel)),
  );
}
