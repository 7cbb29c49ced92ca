// Everyone's decisions, and all that concerns one person.
import { find, make } from "./dom.js";
import { loadDoorNames } from "./doors.js";
import { post } from "./link.js";
import { pagedList } from "./paging.js";
import { handling, moment, scoreCell, sentence, tag } from "./parts.js";
import { personLink } from "./people.js";
import { onOpen } from "./sections.js";

const TONES = { accept: "good", reject: "bad", locked: "bad", "not-enrolled": "bad", uncertain: "warn", error: "warn" };
const muted = (text) => make("span", { className: "muted" }, text);

const cells = ({ time, heading, cause, outcome, pad, ...scores }, who) => [
  moment(time),
  ...who,
  tag(heading, TONES[outcome]),
  cause && sentence(cause),
  scoreCell(scores),
  pad && make("bdi", {}, pad),
];

// Without `userOf`, the list has a column for the person.
export const historyList = (section, userOf) =>
  pagedList(section, {
    async read(filters, before) {
      const { records, has_more } = await post("history", { ...filters, before, user: userOf?.() });
      return { items: records, next: has_more ? records.at(-1).serial : null };
    },
    headings: () => ["Time", ...(userOf ? [] : ["Person"]), "What happened", "Why", "Score", "Door"],
    cellsOf: (record) => {
      const { user, name, pseudonym } = record;
      return cells(record, userOf ? [] : [user ? personLink(user, name) : muted(pseudonym ? "erased" : "no profile")]);
    },
    whenEmpty: (filters) => (Object.keys(filters).length ? "Nothing matches." : "Nobody has signed yet."),
  });

for (const section of ["decisions", "person"]) {
  find(`#${section} .filters`).append(find("#history-filters").content.cloneNode(true));
}
const decisions = historyList("decisions");
find("#decisions .title .button").onclick = handling(decisions.fromTheStart);
onOpen("decisions", () => Promise.all([decisions.fromTheStart(), loadDoorNames()]));
