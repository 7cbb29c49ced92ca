import { find, findAll, make } from "./dom.js";
import { prepareEnrollment } from "./enroll.js";
import { dropKey, follow, get, hasKey, keepKey, post, takeFragment } from "./link.js";
import { handling } from "./parts.js";
import "./person.js";
import "./reports.js";
import { loadScans } from "./scans.js";
import { onOpen, open } from "./sections.js";
import { onFeed } from "./signing.js";
import { loadStudy, prepareStudy } from "./study.js";

onOpen("scans", loadScans);
onOpen("study", loadStudy);

let isLeaving = false;
addEventListener("beforeunload", () => (isLeaving = true));

// Nothing of anyone stays on a screen that may be unattended.
function close(heading = "The desk is closed") {
  if (!isLeaving) dropKey(); // or a reload would open it again
  const mark = find("img"); // loaded already, as the server may be gone
  const advice = make("p", { className: "muted" }, "Run “paraph desk” for a new link.");
  document.body.replaceChildren(make("div", { className: "closed" }, mark, make("h1", {}, heading), advice));
  return false;
}

async function start() {
  const ticket = takeFragment();
  try {
    if (ticket) keepKey((await post("session", { ticket })).key);
  } catch {
    if (!hasKey()) return close("This link has been used");
  }
  if (!hasKey()) return close();
  const about = await get("about");
  prepareEnrollment(about);
  prepareStudy(about);
  for (const tab of findAll("[data-section]")) tab.onclick = handling(() => open(tab.dataset.section));
  find("#close").onclick = handling(() => post("close"));
  find("#close").hidden = window !== top; // in the demo, it could not be started again
  await open("enroll");
  // The desk never restarts, and whatever takes its port next must not be sent the key.
  await follow(onFeed, () => close());
}

start().catch(() => close());
