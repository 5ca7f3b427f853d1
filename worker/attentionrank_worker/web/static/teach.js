// The Teach page. The next document is fetched ahead, and answers are stored in the background.
import { topicBox } from "./topic_box.js";

const byId = (id) => document.getElementById(id);
const { index } = byId("teach").dataset;
const mayWrite = !byId("read-only");
const opened = new URLSearchParams(location.search);
const editor = Math.random().toString(36).slice(2);
let shown = null;
let ahead = []; // Promises of the documents to come.
const answered = []; // Each document as it was, with the topics that it was then given.
let requests = Promise.resolve();

// One after the other, so that each proposal knows the answers before it.
function inTurn(work) {
  const result = requests.then(work);
  requests = result.catch(() => {});
  return result;
}

async function ask(path, fields, body) {
  const options = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const reply = await fetch(`${path}?${new URLSearchParams({ index, ...fields })}`, options).catch(() => null);
  const value = await reply?.json().catch(() => null);
  if (!reply?.ok) throw new Error(value?.detail ?? "The server does not answer. Try again in a moment.");
  return value;
}

function complain(message) {
  byId("problem").textContent = message;
  byId("problem").hidden = !message;
}

function fetchDocument(fields = { check: opened.has("check") }) {
  const fetched = inTurn(async () => {
    const reply = await ask("/teach/next", { editor, ...fields });
    showProgress(reply.progress);
    return reply.document;
  });
  return fetched.catch((error) => complain(error.message));
}

async function goOn() {
  show(null, "Choosing the next document…");
  const next = await (ahead.shift() ?? fetchDocument());
  if (shown) return void ahead.unshift(next); // An undo, or a failure, came in between.
  show(next, next === null ? "There is no further document to label." : "Reload the page to try again.");
  if (next && !ahead.length) ahead.push(fetchDocument());
}

// `ticked` has labels by the name of each list: the topics, and each facet that goes by meaning.
function show(next, otherwise, ticked) {
  shown = next;
  const said = { person: "an example already", model: `model-labelled by ${next?.model}` }[next?.by];
  byId("source").textContent = next ? [next.id, said].filter(Boolean).join(", ") : otherwise;
  byId("title").textContent = next?.title ?? "";
  byId("text").textContent = next?.text ?? "";
  byId("text").scrollTop = 0;
  byId("topics").replaceChildren();
  for (const { name, title, given, further } of next?.lists ?? []) {
    const group = Object.assign(document.createElement("div"), { id: `list-${name}`, role: "group", ariaLabel: title });
    if (name !== "topics" || next.lists[1]) group.append(Object.assign(document.createElement("h3"), { textContent: title }));
    byId("topics").append(group);
    const chosen = ticked?.[name] ?? given;
    for (const label of [...given, ...further, ...chosen]) offer(name, label, chosen.includes(label));
  }
  for (const id of ["controls", "accept", "none"]) byId(id).disabled = !(next && mayWrite);
  byId("skip").disabled = !next;
  byId("undo").disabled = !answered.length;
  if (next) scrollTo(0, 0);
}

const boxes = () => [...byId("topics").querySelectorAll("input")];

const labelsOf = (isTicked) =>
  Object.fromEntries(shown.lists.map(({ name }) => [name, boxes().filter((box) => box.name === name && isTicked(box)).map((box) => box.value)]));
const asExample = ({ topics, ...facets }) => ({ topics, facets });

function offer(list, label, isTicked) {
  let box = boxes().find(({ name, value }) => name === list && value === label);
  if (!box) {
    const [row, name, key] = ["label", "span", "kbd"].map((tag) => document.createElement(tag));
    box = Object.assign(document.createElement("input"), { type: "checkbox", name: list, value: label });
    Object.assign(name, { textContent: label, dir: "auto" });
    Object.assign(key, { ariaHidden: "true" });
    row.append(box, name, key);
    byId(`list-${list}`).append(row);
    boxes().forEach((each, n) => (each.parentNode.lastChild.textContent = n < 9 ? n + 1 : ""));
  }
  box.checked = isTicked;
}

function store({ id, member, routing }, ...versions) {
  const examples = versions.map((version) => ({ id, member, routing, ...version }));
  return inTurn(() => ask("/api/examples", {}, { index, examples }));
}

function comeBackTo({ given, topics }) {
  if (shown) ahead.unshift(shown);
  show(given, "", topics);
}

function answer(topics) {
  const entry = { given: shown, topics };
  complain("");
  answered.push(entry);
  store(shown, asExample(topics)).catch((error) => {
    complain(`That answer was not stored. ${error.message}`);
    if (answered.includes(entry)) answered.splice(answered.indexOf(entry), 1);
    comeBackTo(entry);
  });
  goOn().then(() => shown || refresh());
}

function undo() {
  const entry = answered.pop();
  const before = entry.given.lists.filter(({ example }) => example).map(({ name, given, example }) => ({ ...asExample({ [name]: given }), ...example }));
  store(entry.given, { topics: null }, ...before).then(refresh, (error) => {
    complain(`That answer was not undone. ${error.message}`);
  });
  comeBackTo(entry);
}

function refresh() {
  return inTurn(() => ask("/teach/progress")).then(showProgress, (error) => complain(error.message));
}

let nextLook = null;
function showProgress({ examples, least, estimates, model_labelled, not_applied, is_applying }) {
  const count = `${examples.toLocaleString("en")} example${examples === 1 ? "" : "s"}.`;
  const figures = estimates.map(({ title, before, now }) => {
    const [from, to, low, high] = [before.value, now.value, now.low, now.high].map(Math.round);
    return `Estimated F1${title ? ` of ${title}` : ""}: ${from} without them, ${to} with them (${low} to ${high}).`;
  });
  byId("quality").textContent = `${count} ${figures.join(" ") || `Quality is estimated from ${least} on.`}`;
  byId("pending").textContent = is_applying
    ? "The workers are fitting the topics, and then tag the documents again."
    : not_applied
      ? `Not applied yet: ${not_applied}. Apply fits the topics and tags the documents again.`
      : "Nothing waits to be applied.";
  if (byId("check")) {
    byId("check").textContent = `Check ${model_labelled} model-labelled`;
    byId("check").hidden = !model_labelled;
  }
  clearTimeout(nextLook);
  if (is_applying) nextLook = setTimeout(refresh, 1500);
}

byId("answer").addEventListener("submit", (event) => {
  event.preventDefault();
  if (shown) answer(labelsOf((box) => box.checked));
});
byId("none").addEventListener("click", () => answer(labelsOf(() => false)));
byId("skip").addEventListener("click", goOn);
byId("undo").addEventListener("click", undo);
byId("apply").addEventListener("click", () => {
  inTurn(() => ask("/api/examples", {}, { index, apply: true })).then(refresh, (error) => complain(error.message));
});
// After a click, Enter must accept the next document, and not press the same button again.
byId("teach").addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.repeat && key === "Enter") event.preventDefault();
  if (event.defaultPrevented || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("#other, select") || (key === "Enter" && target.matches("a, button"))) return;
  const control = byId({ enter: "accept", n: "none", s: "skip", u: "undo" }[key.toLowerCase()]) ?? boxes()[key - 1];
  if (key === "/") byId("other").focus();
  else if (control) control.click();
  else return;
  event.preventDefault();
});

const findTopics = (query) => ask("/teach/topics", { query }).catch(() => []);
topicBox(byId("other"), byId("completions"), findTopics, ({ list, label }) => offer(list, label, true));
if (opened.has("id")) ahead.push(fetchDocument(Object.fromEntries(opened)));
goOn();
