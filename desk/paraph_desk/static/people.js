import { find, make } from "./dom.js";
import { loadDoorNames } from "./doors.js";
import { post } from "./link.js";
import { pageByOffset, pagedList } from "./paging.js";
import { button, handling, plural, say, tag } from "./parts.js";
import { onOpen, open } from "./sections.js";

const STATES = {
  expired: ["Expired", "bad"],
  suspended: ["Suspended", "bad"],
  left: ["Past last day", "bad"],
  "not-started": ["Before first day", "warn"],
  locked: ["Locked", "bad"],
  "not-enrolled": ["Not enrolled", "warn"],
  ready: ["Ready", "good"],
};

export function stateOf({ state, retry_after_s, failures, scans_locked }) {
  if (state === "locked" && retry_after_s) return tag(`Waits ${Math.ceil(retry_after_s)} s`, "warn");
  if (state === "ready" && scans_locked) return tag("Scans locked", "warn");
  if (state === "ready" && failures) return tag(plural(failures, "failure"), "warn");
  return tag(...STATES[state]);
}

export function personLink(user, fullName) {
  const link = make("button", { className: "link", onclick: handling(() => open("person", user)) });
  link.append(make("bdi", {}, fullName || user));
  return make("b", {}, link, fullName && make("bdi", { className: "muted" }, user));
}

export const unlockButton = ({ user, failures, scan_failures }, afterwards) =>
  failures + scan_failures > 0 &&
  button("Unlock", async () => {
    await post("people/unlock", { user });
    await afterwards();
    say(`Unlocked ${user}.`);
  });

const list = pagedList("people", {
  async read(filters, offset = 0) {
    const { users, total } = await post("people/find", { ...filters, offset });
    return pageByOffset(users, offset, total);
  },
  headings: () => ["Person", "Badges", "Doors", "State", ""],
  cellsOf: (person) => [
    personLink(person.user, person.details.name),
    make("bdi", {}, person.details.badges.join(", ")),
    make("bdi", {}, person.details.doors === null ? "All" : person.details.doors.join(", ") || "None"),
    stateOf(person),
    unlockButton(person, list.show),
  ],
  whenEmpty: (filters) => (Object.keys(filters).length ? "Nobody matches." : "Nobody is here yet."),
});

find("#people [name=state]").append(...Object.entries(STATES).map(([value, [text]]) => new Option(text, value)));
find("#add-person").onclick = handling(() => open("person", null));
onOpen("people", () => Promise.all([list.show(), loadDoorNames()]));
