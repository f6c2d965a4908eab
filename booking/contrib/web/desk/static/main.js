// Signing in, and keeping the view that is open up to date.

import { get, isPosting, Refusal, request } from "./api.js";
import { announce, currentView, drawBar, drawCounts, drawSetup } from "./bar.js";
import { day, search, week } from "./diary.js";
import { byId, fill, h, redraw } from "./dom.js";
import { markNow } from "./grid.js";
import { inbox } from "./inbox.js";
import { closePanel, onSubmit, toasting } from "./panel.js";
import { shop, today } from "./shop.js";
import { go, place } from "./state.js";

const PULSE_MS = 3000;
const REFRESH_MS = 60_000; // for what the fingerprint leaves out, such as outside busy time
const VIEWS = { day, week, inbox, search };
const [door, view] = [byId("door"), byId("view")];
let drawn = {}; // the address and the data that the view shows
let setUpFor; // the business that `shop` describes
let checksum; // of the setup, which changes when the owner edits the business file
let followed; // the last change to the calendar that was announced, or made here
let fingerprint;
let countedAt = 0;
let latest = 0;

async function refresh() {
  const mine = ++latest;
  const { business } = place();
  if (!setUpFor || business !== setUpFor.business) {
    const setup = await get("setup");
    if (mine !== latest) return;
    Object.assign(shop, setup);
    setUpFor = { business };
    drawSetup();
  }
  drawBar();
  const address = location.hash;
  const shown = VIEWS[currentView()];
  view.ariaBusy = address !== drawn.address;
  const data = await shown.load();
  if (mine !== latest || address !== location.hash) return;
  [door.hidden, byId("desk").hidden, view.ariaBusy] = [true, false, false];
  const text = JSON.stringify([today(), data]);
  if (address === drawn.address && text === drawn.text) return;
  const node = shown.draw(data);
  const isSamePage = node.dataset.key === view.firstChild?.dataset.key;
  if (node.parentNode !== view) redraw(view, node);
  markNow(view);
  if (!isSamePage) {
    view.querySelector(".today")?.scrollIntoView({ inline: "nearest" });
    view.querySelector(".now")?.scrollIntoView({ block: "center", inline: "nearest" });
  }
  drawn = { address, text };
}

async function pulse() {
  const { business } = place();
  const after = followed?.business === business ? followed?.cursor : undefined;
  const news = await get("pulse", { after });
  const isOurDoing = !followed || isPosting();
  if (!isOurDoing) news.changes.forEach(announce);
  followed = { business, cursor: String(news.cursor) };
  if (news.setup !== checksum) setUpFor = fingerprint = undefined;
  checksum = news.setup;
  shop.now = news.now;
  markNow(view);
  // Only a hand-off's messages are in the fingerprint, and any conversation may be open.
  const isReading = currentView() === "inbox" && place().customer;
  const isStale = news.fingerprint !== fingerprint || Date.now() - countedAt > REFRESH_MS;
  if (isStale || isReading) await refresh();
  if (isStale && shop.id) {
    drawCounts(await get("counts"), isOurDoing || isPosting() || !followed);
    [fingerprint, countedAt] = [news.fingerprint, Date.now()];
  }
}

/** Nobody is there to press "try again", so the next pulse does. */
async function attempt(work) {
  try {
    await work();
    byId("offline").hidden = true;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    fingerprint = undefined;
    if (error.code === "no_business") go({ business: "" }, { replace: true });
    else if (error.code === "unreachable") byId("offline").hidden = false;
    else if (error.code !== "signed_out") showProblem(error);
  }
}

function showProblem({ message }) {
  drawn = {};
  [byId("desk").hidden, view.ariaBusy] = [false, false];
  fill(view, h("p.problem", message));
}

function showDoor() {
  if (!door.hidden) return;
  closePanel();
  drawn = {};
  fill(view);
  [door.hidden, byId("desk").hidden, byId("chat").hidden] = [false, true, true];
  door.password.focus();
}

async function signIn(credentials) {
  await request("sign-in", credentials);
  door.reset();
  fingerprint = undefined;
  await attempt(pulse);
}

async function useLink() {
  const token = place().enter;
  go({ enter: "" }, { replace: true });
  await signIn({ token }).catch((refusal) => fill(door.querySelector(".problem"), refusal.message));
}

onSubmit(door, () => signIn({ password: door.password.value }));
byId("sign-out").onclick = toasting(async () => {
  await request("sign-out", {});
  location.replace(location.pathname + location.search);
});
addEventListener("desk-signed-out", showDoor);
addEventListener("desk-change", () => {
  fingerprint = followed = undefined;
  attempt(pulse);
});
if (place().enter) await useLink();
addEventListener("hashchange", () => (place().enter ? useLink() : attempt(refresh)));
document.onvisibilitychange = () => document.hidden || !door.hidden || attempt(pulse);

for (;;) {
  if (door.hidden) await attempt(pulse).catch(reportError);
  await new Promise((resolve) => setTimeout(resolve, PULSE_MS));
}
