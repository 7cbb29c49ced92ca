import { findAll, make } from "./dom.js";
import { get, post } from "./link.js";
import { button, confirmed, fillList, moment, name, say, tag } from "./parts.js";
import { onOpen } from "./sections.js";

const STATES = {
  ready: ["Ready", "good"],
  "pad-missing": ["Pad missing", "bad"],
  offline: ["Offline", "bad"],
  "never-seen": ["Never seen", "warn"],
};
let names = null;

async function readDoors() {
  const doors = await get("doors");
  names = doors.map((door) => door.name);
  for (const select of findAll("select[name=door]")) {
    const chosen = select.value;
    const option = (door) => new Option(door, door, false, door === chosen);
    select.replaceChildren(new Option("Any door", ""), ...names.map(option));
  }
  return doors;
}

export async function loadDoorNames() {
  if (!names?.length) await readDoors();
  return names;
}

async function loadDoors() {
  const cells = (door) => [
    name(door.name),
    tag(...STATES[door.state]),
    door.state === "ready" ? "Now" : door.last_seen && moment(door.last_seen),
    make("bdi", {}, door.host),
    make("bdi", {}, door.version),
    String(door.lost_samples),
    door.reject_rate !== null && `${Math.round(100 * door.reject_rate)}% of ${door.accepted + door.rejected}`,
    door.state !== "ready" && button("Retire", () => retire(door.name), "danger"),
  ];
  const headings = ["Door", "State", "Last seen", "Host", "Version", "Lost samples", "Rejected in 7 days", ""];
  const doors = await readDoors();
  const troubleFirst = doors.sort((one, other) => (one.state === "ready") - (other.state === "ready"));
  fillList("doors", headings, troubleFirst, cells, "No pad has ever connected.");
}

async function retire(door) {
  if (!(await confirmed(`Retire ${door}?`, "It is no longer expected. Its records stay.", "Retire"))) return;
  await post("doors/retire", { name: door });
  await loadDoors();
  say(`Retired ${door}.`);
}

onOpen("doors", loadDoors);
