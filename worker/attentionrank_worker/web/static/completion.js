// Completion. Tags come from documents, so they only ever go in as textContent.
const form = document.querySelector("form.search");
const input = form.elements.query;
const list = document.getElementById("completions");
const KINDS = { topic: "topic", person: "person", place: "place", organization: "organisation" };
const facetName = (group) => group.match(/^facets\.(.+)/)?.[1];
const TYPING_PAUSE = 100;
let facets = [];
let active = -1;
let pending = null;

// A reply may come after the reader has moved into the list. What they chose stays chosen.
function show(found) {
  const chosen = facets[active];
  facets = found;
  list.replaceChildren(...facets.map(option));
  list.hidden = facets.length === 0;
  input.setAttribute("aria-expanded", String(!list.hidden));
  highlight(facets.findIndex(({ group, tag }) => group === chosen?.group && tag === chosen?.tag));
}

function option(facet, number) {
  const [item, name, kind, count] = ["li", "span", "small", "span"].map((tag) => document.createElement(tag));
  name.textContent = facet.tag;
  kind.textContent = KINDS[facet.group] ?? facetName(facet.group)?.replaceAll("_", " ") ?? "";
  count.textContent = facet.count.toLocaleString();
  count.className = "count";
  item.id = `completion-${number}`;
  item.setAttribute("role", "option");
  item.append(name, kind, count);
  // A click would come too late: the input loses focus first, and the list closes.
  item.addEventListener("mousedown", (event) => {
    event.preventDefault();
    pick(facet);
  });
  return item;
}

function highlight(number) {
  active = number;
  [...list.children].forEach((item, n) => item.setAttribute("aria-selected", String(n === active)));
  input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
}

function close() {
  pending?.abort();
  show([]);
}

function pick({ group, tag }) {
  const state = new URLSearchParams(new FormData(form));
  state.delete("query");
  if (facetName(group)) state.append("in", `${facetName(group)}:${tag}`);
  else state.append(group, tag);
  location.search = state;
}

// Resolves to whether its reply was shown.
async function suggest(delay) {
  pending?.abort();
  const { signal } = (pending = new AbortController());
  await new Promise((done) => setTimeout(done, delay));
  try {
    const reply = await fetch(`/api/complete?${new URLSearchParams(new FormData(form))}`, { signal });
    show(reply.ok ? await reply.json() : []);
  } catch {
    if (!signal.aborted) show([]);
  }
  return !signal.aborted;
}

async function move(step) {
  if (list.hidden && !(await suggest(0))) return;
  const stops = facets.length + 1;
  highlight(((active + 1 + step + stops) % stops) - 1);
}

input.addEventListener("input", () => {
  highlight(-1); // Enter now means the typed text.
  suggest(TYPING_PAUSE);
});

input.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing) return; // The keys then choose among Chinese or Japanese characters.
  if (step) move(step);
  else if (event.key === "Enter" && active >= 0) pick(facets[active]);
  else if (event.key === "Escape") close();
  else return;
  event.preventDefault();
});

input.addEventListener("blur", close);
