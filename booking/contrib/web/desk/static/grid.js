// Columns of time side by side: the people of one day, or the days of one person.

import { openNewBooking } from "./adding.js";
import { openAppointment, openClass, placesOf, proposeMove } from "./appointment.js";
import { hueOf, standingOf } from "./cards.js";
import { button, h, icon } from "./dom.js";
import { shop, today } from "./shop.js";
import { clock, DAY, hoursOf, minutesInto, momentAt, timeOf } from "./times.js";
import { dotted, nameOf, words } from "./words.js";

const USUAL_HOURS = [9 * 60, 17 * 60];
const TWO_LINES_PX = 36;
const COVERED_MINUTES = 15; // an hour's label this near would be under that of the present
let dragged;

const within = (value, low, high) => Math.min(Math.max(value, low), high);
const isBooking = (each) => each.status === "booked";
const minutesOf = (day, span) =>
  [span.start, span.end].map((moment) => within(minutesInto(day, moment), 0, DAY));

export const bookingsIn = (column) => [
  ...column.appointments.filter(isBooking),
  ...column.classes.flatMap((meeting) => meeting.places),
];

/** The whole hours that hold the opening hours, every booking, and blocks that lie outside them. */
function frameOf(columns) {
  const edges = columns.flatMap(({ day, hours, appointments, classes }) =>
    [...hours, ...appointments, ...classes]
      .map((span) => [span, minutesOf(day, span)])
      .flatMap(([span, both]) => (span.status === "blocked" ? both.filter((at) => at % DAY) : both)));
  const known = edges.length > 1 ? edges : [...edges, ...USUAL_HOURS];
  const first = Math.floor(Math.min(...known) / 60) * 60;
  const last = Math.max(Math.ceil(Math.max(...known) / 60) * 60, first + 60);
  // Tall enough for the name on the shortest service.
  const shortest = Math.min(shop.minutes, ...shop.services.map((each) => each.minutes));
  return { first, last, scale: within(22 / shortest, 1.5, 3) };
}

/** Each column has a `day` and a `head` beside what the server says of it. */
export function grid(key, columns) {
  const frame = frameOf(columns);
  const vars = { columns: columns.length, minute: `${frame.scale}px`, length: frame.last - frame.first };
  const hours = [];
  for (let at = frame.first; at < frame.last; at += 60) {
    hours.push(h("span", { vars: { at: at - frame.first } }, clock(momentAt(today(), at))));
  }
  if (columns.some(({ day }) => day === today())) hours.push(h(".hand"));
  const node = h(".sheet.scrolls", { key, tabIndex: 0 },
    h(".grid", { vars },
      h(".corner"),
      columns.map((column) => h(".head", column.head)),
      h(".hours", { ariaHidden: true }, hours),
      columns.map((column) => lane(column, frame))));
  node.dataset.first = frame.first;
  return node;
}

/** Moves the line of the present without drawing the day again. */
export function markNow(root) {
  const sheet = root.querySelector(".sheet");
  if (!sheet) return;
  const now = minutesInto(today(), shop.now) - sheet.dataset.first;
  sheet.style.setProperty("--now", now);
  const hand = sheet.querySelector(".hand");
  if (!hand) return;
  hand.textContent = clock(shop.now);
  for (const hour of sheet.querySelectorAll(".hours span")) {
    hour.hidden = Math.abs(hour.style.getPropertyValue("--at") - now) < COVERED_MINUTES;
  }
}

function lane(column, frame) {
  const { day, staff } = column;
  const placed = (span) => {
    const [start, end] = minutesOf(day, span).map((at) => within(at, frame.first, frame.last));
    return { at: start - frame.first, length: end - start };
  };
  const isShort = (span) => placed(span).length * frame.scale < TWO_LINES_PX;
  const cards = [
    ...column.appointments.map((each) => [each, card(each, column)]),
    ...column.classes.map((each) => [each, classCard(each, column)]),
  ].filter(([span]) => placed(span).length > 0);
  cards.sort(([a], [b]) => a.start.localeCompare(b.start));
  for (const [span, node] of cards) {
    for (const [name, value] of Object.entries(placed(span))) node.style.setProperty(`--${name}`, value);
    node.classList.toggle("short", isShort(span));
  }
  const ghost = h(".ghost", { ariaHidden: true });
  const node = h(".lane", { role: "group", ariaLabel: column.label },
    column.hours.map((span) => h(".open", { vars: placed(span) })),
    column.busy
      .filter((span) => placed(span).length > 0)
      .map((span) => h(".busy", { vars: placed(span), title: hoursOf(span) }, words.busy_elsewhere)),
    day === today() && h(".now"),
    ghost,
    cards.map(([, each]) => each));

  /** The start on the grid that is under the pointer. */
  function point(event, lead = 0) {
    const exact = frame.first + (event.clientY - lead - node.getBoundingClientRect().top) / frame.scale;
    const opens = column.hours.map((span) => minutesOf(day, span)[0]).findLast((at) => at <= exact) ?? 0;
    const at = Math.max(opens + Math.floor((exact - opens) / shop.step) * shop.step, 0);
    ghost.style.setProperty("--at", at - frame.first);
    ghost.style.setProperty("--length", shop.step);
    ghost.textContent = `+ ${clock(momentAt(day, at))}`;
    return { day, staff, time: timeOf(momentAt(day, at)) };
  }
  const halfAStep = (shop.step * frame.scale) / 2;
  node.onpointermove = (event) => point(event);
  node.onclick = (event) => event.target.closest(".card") || openNewBooking(point(event));
  node.ondragover = (event) => {
    if (!dragged) return;
    event.preventDefault();
    node.classList.add("target");
    point(event, dragged.grip - halfAStep);
  };
  node.ondragleave = () => node.classList.remove("target");
  node.ondrop = (event) => {
    event.preventDefault();
    node.classList.remove("target");
    proposeMove(dragged.id, point(event, dragged.grip - halfAStep));
  };
  return node;
}

function card(booking, { day, staff }) {
  const standing = standingOf(booking);
  const about = dotted(isBooking(booking) ? clock(booking.start) : booking.name && words.blocked, booking.service);
  const label = dotted(nameOf(booking), hoursOf(booking), booking.service, words[standing]);
  const style = isBooking(booking) ? `.card.${standing ?? "plain"}` : ".card.block";
  return button(
    style,
    [h("strong", nameOf(booking)), h("span", about), standing && icon(standing)],
    () => openAppointment(booking.id),
    {
      key: `${day}-${staff}-${booking.id}`,
      vars: { hue: hueOf(booking.service) },
      title: label,
      ariaLabel: label,
      draggable: isBooking(booking),
      ondragstart: ({ clientY, currentTarget, dataTransfer }) => {
        dataTransfer.setData("text/plain", label);
        dragged = { id: booking.id, grip: clientY - currentTarget.getBoundingClientRect().top };
      },
      ondragend: () => (dragged = undefined),
    },
  );
}

function classCard(meeting, { staff }) {
  const fullness = Math.min(meeting.places.length / meeting.capacity, 1);
  const standing = ["stranded", "late"].find((key) => meeting.places.some((place) => place[key]));
  const label = dotted(meeting.service, hoursOf(meeting), placesOf(meeting), words[standing]);
  return button(
    `.card.class.${standing || "plain"}`,
    [
      h("strong", meeting.service),
      h("span", dotted(clock(meeting.start), placesOf(meeting))),
      h("span.gauge", { vars: { fullness } }),
      standing && icon(standing),
    ],
    () => openClass(meeting, staff),
    { key: `${meeting.start}-${staff}`, vars: { hue: hueOf(meeting.service) }, ariaLabel: label },
  );
}
