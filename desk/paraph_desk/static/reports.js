import { find, make } from "./dom.js";
import { post } from "./link.js";
import { pageByOffset, pagedList } from "./paging.js";
import { moment, name } from "./parts.js";
import { personLink } from "./people.js";
import { onOpen } from "./sections.js";

const MONTHS = 13;
const COUNTS = {
  attempts: "Attempts",
  accepted: "Accepted",
  by_pin: "Of them by PIN",
  rejected: "Rejected",
  locked: "Locked",
  not_admitted: "Not admitted",
  faults: "Faults",
  other: "Other",
};

function subjectOf({ by, subject, name: fullName }) {
  if (subject === null) return make("span", { className: "muted" }, by === "door" ? "no pad" : "unknown or erased");
  return by === "door" ? name(subject) : personLink(subject, fullName);
}

const list = pagedList("reports", {
  async read(filters, offset = 0) {
    const { rows, total_rows, pruned_until } = await post("report", { ...filters, offset });
    find("#pruned").textContent = pruned_until ? `This counts only from ${moment(pruned_until)}; older records were pruned.` : "";
    return pageByOffset(rows.map((row) => ({ ...row, by: filters.by })), offset, total_rows);
  },
  headings: ({ by }) => [by === "door" ? "Door" : "Person", ...Object.values(COUNTS)],
  cellsOf: (row) => [subjectOf(row), ...Object.keys(COUNTS).map((count) => String(row[count]))],
  whenEmpty: () => "There were no attempts in this month.",
});

const months = new Intl.DateTimeFormat(undefined, { year: "numeric", month: "long", timeZone: "UTC" });
for (let back = 0, now = new Date(); back < MONTHS; back++) {
  const first = new Date(Date.UTC(now.getFullYear(), now.getMonth() - back));
  find("#reports [name=month]").append(new Option(months.format(first), first.toISOString().slice(0, 10)));
}
onOpen("reports", list.show);
