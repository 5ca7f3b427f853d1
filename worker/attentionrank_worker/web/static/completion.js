// Completion. Tags come from documents, so they only ever go in as textContent.
const form = document.querySelector("form.search");
const input = form.elements.query;
const list = document.getElementById("completions");
const KINDS = { topic: "topic", person: "person", place: "place", organization: "organisation" };
let active = -1;
let pending = null;

function show(facets) {
  list.replaceChildren(...facets.map(option));
  list.hidden = facets.length === 0;
  input.setAttribute("aria-expanded", String(!list.hidden));
  highlight(-1);
}

function option(facet, number) {
  const [item, name, kind, count] = ["li", "span", "small", "span"].map((tag) => document.createElement(tag));
  name.textContent = item.dataset.tag = facet.tag;
  item.dataset.group = facet.group;
  kind.textContent = KINDS[facet.group] ?? "";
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
  state.append(group, tag);
  location.search = state;
}

input.addEventListener("input", async () => {
  pending?.abort();
  const { signal } = (pending = new AbortController());
  await new Promise((done) => setTimeout(done, 100));
  try {
    const reply = await fetch(`/api/complete?${new URLSearchParams(new FormData(form))}`, { signal });
    show(reply.ok ? await reply.json() : []);
  } catch {
    if (!signal.aborted) show([]);
  }
});

input.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = list.children.length + 1;
  if (step && !list.hidden) highlight(((active + 1 + step + stops) % stops) - 1);
  else if (event.key === "Enter" && active >= 0) pick(list.children[active].dataset);
  else if (event.key === "Escape") close();
  else return;
  event.preventDefault();
});

input.addEventListener("blur", close);
form.elements.index.addEventListener("change", (event) => {
  location.search = new URLSearchParams({ index: event.target.value });
});
// After the back button, the browser may keep what was typed and chosen rather than what the URL says.
addEventListener("pageshow", (event) => event.persisted && form.reset());
