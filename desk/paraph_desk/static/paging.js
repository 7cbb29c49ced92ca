// A list that the server filters and pages.
import { find, make } from "./dom.js";
import { button, fillList, say, sentence } from "./parts.js";

// `read` takes the section's filters and where a page starts. It gives `items`, where the `next` page starts
// or null, and the `total` if that is known. The section needs a form `.filters` and a `.list`.
export function pagedList(section, { read, headings, cellsOf, whenEmpty }) {
  const form = find(`#${section} .filters`);
  let starts = [{ skipped: 0 }];
  let latest;

  async function show() {
    const own = (latest = Symbol());
    const filters = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
    const { start, skipped } = starts.at(-1);
    const { items, next, total } = await read(filters, start);
    if (own !== latest) return; // a slow answer must not replace a newer one
    if (!items.length && starts.length > 1) return turn(starts.slice(0, -1));
    fillList(section, headings(filters), items, cellsOf, whenEmpty(filters));
    if (next === null && starts.length === 1) return;
    const last = skipped + items.length;
    const previous = button("Previous", () => turn(starts.slice(0, -1)));
    const following = button("Next", () => turn([...starts, { start: next, skipped: last }]));
    [previous.disabled, following.disabled] = [starts.length === 1, next === null];
    const range = `${skipped + 1} to ${last}${total ? ` of ${total}` : next === null ? "" : ", and there are more"}`;
    find(`#${section} .list`).append(make("div", { className: "pager" }, make("span", {}, range), previous, following));
  }

  function turn(to) {
    starts = to;
    return show();
  }

  const fromTheStart = () => turn([{ skipped: 0 }]);
  form.oninput = () => fromTheStart().catch((error) => say(sentence(error.message), "bad"));
  form.onsubmit = (event) => event.preventDefault();
  return { show, fromTheStart };
}

export const pageByOffset = (items, offset, total) => ({
  items,
  total,
  next: items.length && offset + items.length < total ? offset + items.length : null,
});
