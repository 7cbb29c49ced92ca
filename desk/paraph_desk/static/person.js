// One person's page. Each change sends only what it changes, so that it undoes no other admin's.
import { find, make } from "./dom.js";
import { loadDoorNames } from "./doors.js";
import { fillInEnrollment } from "./enroll.js";
import { historyList } from "./history.js";
import { post } from "./link.js";
import { button, confirmed, day, handling, name, plural, say } from "./parts.js";
import { stateOf, unlockButton } from "./people.js";
import { onOpen, open } from "./sections.js";

const NO_DETAILS = { name: "", doors: null, first_day: null, last_day: null };
const form = find("#details");
const records = historyList("person", () => shown.user);
let shown = null;
let filledFrom = NO_DETAILS; // what the form showed before anything was typed
let latest;

const fill = (selector, ...children) => find(selector).replaceChildren(...children.filter(Boolean));
const line = (...children) => make("div", { className: "row" }, ...children);

// Without an id, the page adds a person.
async function load(user, keepsTyping = false) {
  const own = (latest = Symbol());
  const [person, doors] = await Promise.all([user && post("people/show", { user }), loadDoorNames()]);
  if (own !== latest) return;
  shown = person;
  fill("#person h1", make("bdi", {}, person ? person.details.name || user : "New person"));
  if (!keepsTyping) fillDetails(person?.details ?? NO_DETAILS, doors);
  fill("#person-actions", ...(person ? actions(person) : []));
  find("#known").hidden = !person;
  if (person) {
    fillCards(person);
    await records.fromTheStart();
  }
  if (own === latest) find("#person").ariaBusy = false;
}

const reload = () => load(shown.user, true);

async function change(fields, news, keepsTyping = true) {
  const person = await post("people/change", { change: { user: shown?.user, ...fields }, is_new: !shown });
  await load(person.user, keepsTyping);
  say(news);
}

function fillDetails(details, knownDoors) {
  filledFrom = details;
  const { user, name, first_day, last_day, every } = form.elements;
  Object.assign(user, { value: shown?.user ?? "", readOnly: Boolean(shown) });
  [name.value, first_day.value, last_day.value] = [details.name, details.first_day ?? "", details.last_day ?? ""];
  const box = (door) => make("input", { type: "checkbox", name: "door", value: door, checked: details.doors?.includes(door) });
  const doors = [...new Set([...knownDoors, ...(details.doors ?? [])])].sort();
  fill("#door-boxes", ...doors.map((door) => make("label", { className: "check" }, box(door), make("bdi", {}, door))));
  every.checked = details.doors === null;
  every.onchange();
}

form.elements.every.onchange = () => (find("#door-boxes").hidden = form.elements.every.checked);
form.onsubmit = handling(async () => {
  const { user, name, first_day, last_day, every } = form.elements;
  const typed = {
    name: name.value.trim(),
    doors: every.checked ? null : new FormData(form).getAll("door"),
    first_day: first_day.value || null,
    last_day: last_day.value || null,
  };
  const plain = (value) => JSON.stringify(Array.isArray(value) ? [...value].sort() : value);
  const changed = Object.entries(typed).filter(([field, value]) => plain(value) !== plain(filledFrom[field]));
  if (shown && !changed.length) return say("Nothing has changed.");
  const fields = Object.fromEntries(changed);
  if (shown && "doors" in fields) {
    const { details } = await post("people/show", { user: shown.user });
    if (plain(details.doors) !== plain(filledFrom.doors)) {
      await load(shown.user);
      throw new Error("someone else has changed their doors, which are shown now. Nothing was saved");
    }
  }
  return change({ user: user.value.trim(), ...fields }, "Saved. It holds at every door.", false);
});

function actions(person) {
  const { user, details } = person;
  const enroll = async () => {
    fillInEnrollment(person);
    await open("enroll");
  };
  return [
    stateOf(person),
    unlockButton(person, reload),
    button(person.enrolled_at === null || person.expired ? "Enroll now" : "Add signatures", enroll),
    details.suspended
      ? button("Reinstate", () => change({ suspended: false }, `Reinstated ${user}.`))
      : button("Suspend", () => change({ suspended: true }, `Suspended ${user}.`)),
    button("Erase", () => erase(user), "danger"),
  ];
}

function fillCards(person) {
  const { badges, withdrawn_badges } = person.details;
  const withdraw = (badge) => () => change({ withdraw_badges: [badge] }, `The badge ${badge} no longer works.`);
  fill(
    "#badges",
    ...badges.map((badge) => line(name(badge), button("Withdraw", withdraw(badge), "danger"))),
    withdrawn_badges.length && make("p", { className: "muted" }, `Withdrawn: ${withdrawn_badges.join(", ")}`),
  );
  fill(
    "#pin",
    person.pin_last_day
      ? line(`It works to the end of ${person.pin_last_day}.`, button("End the PIN", () => setPin(null), "danger"))
      : make("p", { className: "muted" }, "For someone who cannot sign for a while."),
  );
  const references = [
    person.pen_references && plural(person.pen_references, "signature"),
    person.scan_references && plural(person.scan_references, "scan"),
    person.expires_at && `until ${day(person.expires_at)}`,
  ];
  fill(
    "#consents",
    make("p", {}, references.filter(Boolean).join(", ") || "No signature yet."),
    ...person.consents.map(({ time, note }) => make("p", { className: "muted" }, `${day(time)}: `, make("bdi", {}, note))),
  );
  for (const each of [find("#new-badge"), find("#new-pin")]) each.reset();
}

find("#new-badge").onsubmit = handling(({ target }) => change({ add_badges: [target.badge.value] }, "The badge works now."));
find("#new-pin").onsubmit = handling(({ target }) => setPin(target.last_day.value));

async function setPin(last_day) {
  const { user } = shown;
  const made = await post("people/pin", { user, last_day });
  if (made) await confirmed(made.pin, `This is the PIN of ${user}, to the end of ${last_day}. It cannot be shown again.`, "Done", false);
  else say(`${user} has no PIN now.`);
  await load(user, true);
}

async function erase(user) {
  const warning = "Their signatures, badges and waiting scans are erased for good. Backups are not reached.";
  if (!(await confirmed(`Erase ${user}?`, warning, "Erase"))) return;
  await post("people/erase", { user });
  await open("people");
  say(`Erased ${user}.`);
}

onOpen("person", (user) => {
  find("#person").ariaBusy = true; // or the last person's buttons could be pressed for this one
  find("#person .filters").reset();
  scrollTo(0, 0);
  return load(user);
});
