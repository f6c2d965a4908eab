// Another site's frame gets no cookie of the server's, so the page keeps the visitor's secret and
// sends it as a header. Browsers that block third-party cookies still allow a frame either storage
// or a partitioned cookie, each for that site alone, but differ in which.

import { randomHex } from "./dom.js";
import { load, save } from "./storage.js";

const LIFETIME_SECONDS = 400 * 24 * 3600;

export const isFramed = window !== top;
export const identity = isFramed ? { "Booking-Visitor": secret() } : {};

function secret() {
  const inCookie = document.cookie.match(/\bbooking_frame=([0-9a-f]{64})/)?.[1];
  const kept = save("visitor", load("visitor") ?? inCookie ?? randomHex(32));
  document.cookie = `booking_frame=${kept}; Max-Age=${LIFETIME_SECONDS}; Secure; SameSite=None; Partitioned`;
  return kept;
}
