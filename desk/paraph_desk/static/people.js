import { find, make } from "./dom.js";
import { get, post } from "./link.js";
import { button, confirmed, day, fillList, handling, moment, name, plural, say, sentence, tag } from "./parts.js";
import { usePad } from "./signing.js";

const TONES = { accept: "good", reject: "bad", locked: "bad", uncertain: "warn", error: "warn" };
const ADVICE = {
  "already-enrolled": (id) => `“${id}” is enrolled already. Under Profile, choose to add to it or replace it`,
  "not-enrolled": (id) => `“${id}” is not enrolled. Check the id, or choose New under Profile`,
};
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
let people = [];

export function prepareEnrollment({ consent, counts }) {
  const form = find("#enroll form");
  const { user, mode, count, note, days, consent: agrees } = form.elements;
  find("#consent").textContent = consent;
  Object.assign(count, { defaultValue: counts.usual, min: counts.least, max: counts.most });
  mode.onchange = () => (count.min = mode.value === "add" ? 1 : counts.least);
  // A consent belongs to one person, and so do the note and expiry that were tried with it.
  let wasTried = false;
  user.oninput = () => {
    agrees.checked = false;
    if (wasTried) [note.value, days.value, wasTried] = ["", "", false];
  };
  form.onsubmit = handling(async () => {
    const id = user.value.trim();
    wasTried = true;
    const warning = "The old signatures are erased once the new ones are in. Scans and the expiry stay.";
    if (mode.value === "replace" && !(await confirmed(`Replace ${id}?`, warning, "Replace"))) return;
    const person = await usePad("people/enroll", {
      user: id,
      consent: agrees.checked,
      note: note.value,
      mode: mode.value,
      count: count.valueAsNumber,
      expires_in_days: days.valueAsNumber || null,
    }).catch((error) => {
      const advice = ADVICE[error.reason]?.(id) ?? error.message;
      error.message = error.status < 500 ? `${sentence(advice)} Nothing was saved` : advice;
      throw error;
    });
    form.reset();
    wasTried = false;
    mode.onchange();
    say(`Enrolled ${person.user} with ${plural(person.pen_references, "signature")}.`);
  });
}

export async function loadPeople() {
  people = await get("people");
  listPeople();
}

function listPeople() {
  const wanted = folded(find("#search").value.trim());
  const found = people.filter((person) => folded(person.user).includes(wanted));
  const whenEmpty = people.length ? "No id matches." : "Nobody is enrolled yet.";
  fillList("people", ["Id", "References", "Enrolled", "State", ""], found, personCells, whenEmpty);
}

function personCells(person) {
  const references = [
    person.pen_references && plural(person.pen_references, "signature"),
    person.scan_references && plural(person.scan_references, "scan"),
  ];
  const until = person.expires_at ? ` to ${day(person.expires_at)}` : "";
  const consents = person.consents.map(({ time, note }) => `${day(time)}: ${note}`);
  return [
    name(person.user),
    references.filter(Boolean).join(", "),
    make("span", { title: consents.join("\n") }, day(person.enrolled_at) + until),
    stateOf(person),
    [
      person.failures + person.scan_failures > 0 && button("Unlock", () => unlock(person.user)),
      button("Erase", () => erase(person.user), "danger"),
    ],
  ];
}

function stateOf({ expired, locked, retry_after_s, failures, scans_locked }) {
  if (expired) return tag("Expired", "bad");
  if (retry_after_s) return tag(`Waits ${Math.ceil(retry_after_s)} s`, "warn");
  if (locked) return tag("Locked", "bad");
  if (scans_locked) return tag("Scans locked", "warn");
  return failures ? tag(plural(failures, "failure"), "warn") : tag("Ready", "good");
}

async function unlock(user) {
  await post("people/unlock", { user });
  await loadPeople();
  say(`Unlocked ${user}.`);
}

async function erase(user) {
  const warning = "Their signatures and waiting scans are erased for good. Backups are not reached.";
  if (!(await confirmed(`Erase ${user}?`, warning, "Erase"))) return;
  await post("people/erase", { user });
  await loadPeople();
  say(`Erased ${user}.`);
}

export async function loadDecisions() {
  const cells = (record) => [
    moment(record.time),
    record.user ? name(record.user) : make("span", { className: "muted" }, record.pseudonym ? "erased" : "no profile"),
    tag(record.outcome, TONES[record.outcome]),
    record.reason !== record.outcome && record.reason,
    record.score?.toFixed(1),
    record.pad && make("bdi", {}, record.pad),
  ];
  const headings = ["Time", "Id", "Outcome", "Reason", "Score", "Pad"];
  fillList("decisions", headings, await get("decisions"), cells, "Nobody has signed yet.");
}

find("#search").oninput = listPeople;
find("#decisions .button").onclick = handling(loadDecisions);
