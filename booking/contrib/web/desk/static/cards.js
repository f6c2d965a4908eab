// How a booking looks in the diary and in lists.

import { button, h, icon } from "./dom.js";
import { shop } from "./shop.js";
import { spanOf, when } from "./times.js";
import { dotted, nameOf, words } from "./words.js";

// Amber and red are kept for lateness and trouble.
const HUES = [165, 215, 275, 330, 100, 190, 245, 305];

export function hueOf(service) {
  const index = shop.services.findIndex((each) => each.name === service);
  return HUES[Math.max(index, 0) % HUES.length];
}

export function standingOf(booking) {
  if (booking.status === "cancelled") return "cancelled";
  if (booking.stranded) return "stranded";
  if (booking.late) return "late";
  return booking.confirmed ? "confirmed" : null;
}

export function badge(booking) {
  const standing = standingOf(booking);
  const mark = standing && standing !== "cancelled" && icon(standing);
  return standing && h(`span.badge.${standing}`, mark, words[standing]);
}

export const phoneLink = (phone) =>
  phone && h("a", { href: `tel:${phone.replace(/[^+\d]/g, "")}` }, phone);

/** A web customer who gets no email reads a notice only on opening the chat page. */
export function mayMissANotice({ customer, details }) {
  const asked = shop.questions.filter(({ kind }) => kind === "email").map(({ slot }) => slot);
  const getsEmail = shop.has_email && [...asked, "email"].some((slot) => details[slot]);
  return Boolean(customer?.startsWith("web:")) && !getsEmail;
}

export const summary = (booking) =>
  h("p.summary", h("strong", nameOf(booking)), dotted(spanOf(booking), booking.service, booking.staff));

export const row = (booking, open, note = null) =>
  button(
    ".row.booking-row",
    [
      h("span.lines",
        h("strong", nameOf(booking)),
        h("span.muted", dotted(when(booking.start), booking.service, booking.staff, booking.phone)),
        note),
      badge(booking),
    ],
    () => open(booking.id),
    { key: `row-${booking.id}`, vars: { hue: hueOf(booking.service) } },
  );

export const nothing = (title, advice) =>
  h(".nothing", icon("tray"), h("strong", title), advice && h("p.muted", advice));
