import { find } from "./dom.js";
import { confirmed, handling, plural, say, sentence } from "./parts.js";
import { usePad } from "./signing.js";

const ADVICE = {
  "already-enrolled": (id) => `“${id}” is enrolled already. Under Profile, choose to add to it or replace it`,
  "not-enrolled": (id) => `“${id}” is not enrolled. Check the id, or choose New under Profile`,
};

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

export function fillInEnrollment(person) {
  const form = find("#enroll form");
  form.reset();
  form.elements.user.value = person.user;
  form.elements.mode.value = person.enrolled_at === null || person.expired ? "new" : "add";
  form.elements.mode.onchange();
}
