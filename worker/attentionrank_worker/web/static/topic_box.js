// A box that completes any topic. Labels come from documents, so they only ever go in as text.
export function topicBox(input, list, find, pick) {
  let found = [];
  let active = 0;

  function show(topics, otherwise = "No topic that can be taught has such a name.") {
    found = topics;
    list.replaceChildren(...topics.map(option));
    list.hidden = !input.value.trim();
    if (!topics.length) list.append(Object.assign(document.createElement("li"), { textContent: otherwise }));
    input.setAttribute("aria-expanded", String(!list.hidden));
    highlight(0);
  }

  function option(topic, number) {
    const [item, name, parents] = ["li", "span", "small"].map((tag) => document.createElement(tag));
    name.textContent = topic.label;
    parents.textContent = [topic.facet, ...topic.ancestors].filter(Boolean).join(" › ");
    item.id = `completion-${number}`;
    item.setAttribute("role", "option");
    item.append(name, parents);
    // A click would come too late: the input loses focus first, and the list closes.
    item.addEventListener("mousedown", () => choose(topic));
    return item;
  }

  function highlight(number) {
    active = number;
    [...list.children].forEach((item, n) => item.setAttribute("aria-selected", String(n === active)));
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  }

  function choose(topic) {
    if (!topic) return;
    pick(topic);
    input.blur();
  }

  let suggesting = Promise.resolve();
  input.addEventListener("input", () => {
    const typed = input.value;
    suggesting = find(typed).then(
      (topics) => typed === input.value && show(topics),
      (error) => typed === input.value && show([], error.message),
    );
  });
  input.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || event.key === "Escape" || (event.key === "Enter" && input.value))) return;
    event.preventDefault();
    if (event.key === "Escape") return input.blur();
    await suggesting; // Enter means the best match for all that was typed.
    if (step) highlight((active + step + found.length) % found.length);
    else choose(found[active]);
  });
  input.addEventListener("blur", () => {
    input.value = "";
    show([]);
  });
}
