import { find, findAll, make } from "./dom.js";
import { follow, get, keepKey, post, takeFragment } from "./link.js";
import { attachPad } from "./pad.js";

const STRANGER = { badge: "0000417733", id: "A stranger" };
let plugged = true;

async function visit(place) {
  for (const part of findAll("[data-at]")) part.hidden = part.dataset.at !== place;
  for (const tab of findAll("[data-place]")) tab.ariaCurrent = tab.dataset.place === place;
  const people = await post("badges");
  const card = ({ badge, id }) => make("button", { className: "button", onclick: () => post("present", { badge }) }, id);
  find("#badges").replaceChildren(...[...people, STRANGER].map(card));
  find("select").replaceChildren(...people.map(({ id }) => make("option", { value: id }, id)));
}

async function charge(event) {
  event.preventDefault();
  const reference = `sale-${Date.now().toString(36)}`;
  const request = { id: find("select").value, reference, detail: "€ 42.50", picture: true };
  printSlip(["Waiting for the signature…"]);
  try {
    const report = await post("terminal/v1/attempts?wait=120", request);
    const { outcome, receipt, picture_svg } = report;
    const lines = [`outcome   ${outcome}`, `reference ${reference}`];
    if (receipt) lines.push(JSON.parse(receipt.payload).time, `Ed25519 ${receipt.signature}`);
    printSlip(lines, picture_svg);
    if (receipt) await offerReceipt(report);
  } catch (error) {
    printSlip([error.message]);
  }
}

async function offerReceipt(report) {
  const { receipt_key } = await get("terminal/v1/receipt-key");
  const download = `${report.reference}.json`;
  const href = `data:application/json,${encodeURIComponent(JSON.stringify(report))}`;
  const command = `paraph receipt ${download} --key ${receipt_key}`;
  find("#slip").append(make("a", { href, download }, "Save the receipt"), make("p", {}, `Check it with: ${command}`));
}

function printSlip(lines, picture) {
  const src = `data:image/svg+xml,${encodeURIComponent(picture)}`;
  const parts = [picture && make("img", { src, alt: "The signature" }), ...lines.map((line) => make("p", {}, line))];
  find("#slip").replaceChildren(...parts.filter(Boolean));
  find("#slip").hidden = false;
}

function showStage({ view }) {
  if (!view) return;
  plugged = view.plugged;
  find("#door").className = view.open ? "open" : "";
  find("#door span").textContent = view.open ? "Door open" : "Door locked";
  find("#pad").classList.toggle("unplugged", !plugged);
  find("#plug").textContent = plugged ? "Unplug" : "Plug in";
}

function end(cause) {
  const text = cause?.status === 401 ? "Open the link that “paraph demo --web” printed." : "The demo has ended.";
  find("main").replaceChildren(make("h1", {}, text));
  return false;
}

// A browser keeps six connections to a server, and a tab's feeds take three. So one tab has the demo.
function giveWay() {
  leaving.abort();
  const back = make("button", { className: "button main", onclick: () => location.reload() }, "Continue here");
  find("main").replaceChildren(make("div", { className: "stack" }, make("h1", {}, "The demo is open in another tab."), back));
}

const leaving = new AbortController();
const tabs = new BroadcastChannel("demo");
tabs.onmessage = giveWay;
tabs.postMessage("opened");
const key = takeFragment();
if (key) keepKey(key);
attachPad(find("#pad canvas"));
for (const tab of findAll("[data-place]")) tab.onclick = () => visit(tab.dataset.place);
for (const each of findAll("[data-hand]")) each.onclick = () => post("play", { hand: each.dataset.hand });
find("#plug").onclick = () => post("plug", { plugged: !plugged });
find("form").onsubmit = charge;
follow(showStage, end, leaving.signal);
for (const [place, address] of Object.entries(await post("frames"))) find(`#${place}`).src = address;
await visit("terminal");
