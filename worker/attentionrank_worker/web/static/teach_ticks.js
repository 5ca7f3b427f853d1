// The checkboxes of the Teach page: a group for the topics, and one for each facet that goes by meaning.
import { byId, element } from "./teach_page.js";

export const boxes = () => [...byId("topics").querySelectorAll("input")];

// A list keeps its own ticks, so that they are there again if its document comes back.
export function showLists(lists) {
  byId("topics").replaceChildren();
  for (const list of lists) {
    const group = element("div", { id: `list-${list.name}`, role: "group", ariaLabel: list.title });
    if (list.name !== "topics" || lists[1]) group.append(element("h3", { textContent: list.title }));
    list.ticked ??= new Set(list.given.map(({ label }) => label));
    group.append(...[...list.given, ...list.further].map((topic) => checkbox(list, topic)));
    byId("topics").append(group);
  }
  byId("topics").querySelectorAll("kbd").forEach((key, n) => (key.textContent = n < 9 ? n + 1 : ""));
}

function checkbox({ name, ticked }, { label, ancestors }) {
  const box = element("input", { type: "checkbox", name, value: label, checked: ticked.has(label) });
  box.addEventListener("change", () => (box.checked ? ticked.add(label) : ticked.delete(label)));
  const [row, words] = [element("label"), element("span", { textContent: label, dir: "auto" })];
  if (ancestors.length) words.append(" ", element("small", { textContent: `in ${ancestors.join(" › ")}` }));
  row.append(box, words, element("kbd", { ariaHidden: "true" }));
  return row;
}

// Tick a topic that was searched for, which may not be on offer yet.
export function tick(lists, topic) {
  const list = lists.find(({ name }) => name === topic.list);
  if (!list) return;
  if (![...list.given, ...list.further].some(({ label }) => label === topic.label)) list.further.push(topic);
  list.ticked.add(topic.label);
  showLists(lists);
}
