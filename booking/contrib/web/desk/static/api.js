// Requests to the server.

import { announceChange, place } from "./state.js";
import { when } from "./times.js";
import { dotted, filled, words } from "./words.js";

const PATIENCE_MS = 20_000;
let posts = 0; // that have not been answered yet

export class Refusal extends Error {
  /** `code` is a key of the page's words. `about` is the booking that stands in the way. */
  constructor(code, about) {
    const text = words.errors[Object.hasOwn(words.errors, code) ? code : "refused"];
    const booking = about && dotted(about.name, when(about.start), about.service, about.staff);
    super(filled(text, { booking }));
    this.code = code;
  }
}

export async function request(path, body) {
  let response, answer;
  try {
    response = await fetch(path, {
      method: body ? "POST" : "GET",
      headers: { "X-Desk": "1", "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    answer = await response.json();
  } catch {
    throw new Refusal("unreachable");
  }
  if (response.ok) return answer;
  if (answer.error === "signed_out") dispatchEvent(new Event("desk-signed-out"));
  if (response.status >= 500) throw new Refusal("unreachable");
  throw new Refusal(response.status === 429 ? "too_many" : answer.error, answer.about);
}

function address(name, query = {}) {
  const given = Object.entries({ business: place().business, ...query });
  return `api/${name}?${new URLSearchParams(given.filter(([, value]) => value))}`;
}

export const get = (name, query) => request(address(name, query));
export const isPosting = () => posts > 0;

/** Even a refusal is news: someone else may have taken the time. */
export function post(name, body) {
  posts += 1;
  return request(address(name), body).finally(() => {
    posts -= 1;
    announceChange();
  });
}

/** A form sends one id with every attempt, so that it counts once. */
export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
