// The Teach page. The next document is fetched ahead, and answers are stored in the background.
import { byId, index, read, say, write } from "./teach_page.js";
import { refresh, showProgress } from "./teach_progress.js";
import { boxes, showLists, tick } from "./teach_ticks.js";
import { topicBox } from "./topic_box.js";

const DOUBLE_TAP = 500; // In milliseconds. Until then, a tap was meant for the document before.
const NEWER_ANSWER = 409;
const mayWrite = !byId("read-only");
const opened = new URLSearchParams(location.search);
const editor = Math.random().toString(36).slice(2);
const answered = [];
const saves = new Set(); // The promises of those that are under way.
let ahead = []; // The documents to come, or promises of them.
let shown = null;
let wanted = opened.has("id") ? Object.fromEntries(opened) : null; // The document that the address names, until it has come.
let unlocking = null;

// The page that sent the editor here to correct one document. It must be one of ours.
const back = opened.has("back") && URL.canParse(opened.get("back"), location) && new URL(opened.get("back"), location);
const wayBack = wanted && back.origin === location.origin ? back : null;

// A proposal waits for the answers before it, which shape it. An answer never waits for a proposal.
async function fetchDocument(fields) {
  await Promise.allSettled(saves);
  const reply = await read("/teach/next", { editor, ...(fields ?? { check: opened.has("check") }) });
  showProgress(reply.progress);
  return reply.document;
}

async function goOn() {
  show(null, "Choosing the next document…");
  try {
    const next = (await ahead.shift()) ?? (await fetchDocument(wanted));
    wanted = null;
    if (shown) return void ahead.unshift(next); // An undo, or a failure, came in between.
    show(next, "There is no further document to label.");
    if (!next || wayBack) return;
    if (ahead.length) Promise.allSettled(saves).then(refresh);
    else ahead.push(fetchDocument().catch(() => null)); // After a failure it is fetched again in its turn.
  } catch (error) {
    if (shown) return;
    show(null, error.message);
    byId("retry").hidden = false;
  }
}

function show(next, otherwise) {
  shown = next;
  const said = { person: "an example already", model: `model-labelled by ${next?.model}` }[next?.by];
  say("problem", next?.problem);
  byId("source").textContent = next ? [next.id, said].filter(Boolean).join(", ") : otherwise;
  byId("retry").hidden = true;
  byId("title").textContent = next?.title ?? "";
  byId("text").textContent = next?.text ?? "";
  byId("text").scrollTop = 0;
  showLists(next?.lists ?? []);
  byId("controls").disabled = !(next && mayWrite);
  for (const id of ["accept", "none", "skip", "undo"]) byId(id).disabled = true;
  clearTimeout(unlocking);
  unlocking = setTimeout(unlock, DOUBLE_TAP);
  if (next) byId("text").parentNode.scrollIntoView({ block: "nearest" });
}

function unlock() {
  byId("accept").disabled = byId("none").disabled = !(shown && mayWrite);
  byId("skip").disabled = !shown;
  byId("undo").disabled = !answered.length;
}

function comeBackTo(earlier, problem) {
  ahead = [shown, ...ahead].filter((other) => other && other !== earlier);
  show(Object.assign(earlier, { problem }));
}

const asExample = ({ topics, ...facets }) => ({ topics, facets });
const addressOf = ({ id, member, routing }) => ({ id, member, routing });

// The saves of one document go in order. Each says which answers it has seen, and replaces no other.
function save(taught, examples) {
  const send = async () => {
    const fields = { seen: taught.seen, examples: examples.map((example) => ({ ...addressOf(taught), ...example })) };
    taught.seen = (await write("/teach/answer", fields)).seen;
  };
  const saving = taught.saving ? taught.saving.then(send, send) : send();
  saves.add((taught.saving = saving));
  return saving.finally(() => saves.delete(saving));
}

async function showNewerAnswer(stale, problem) {
  const fresh = await fetchDocument(addressOf(stale)).catch(() => null);
  ahead = ahead.filter((other) => other !== stale);
  if (shown === stale) shown = null;
  comeBackTo(fresh ?? stale, fresh ? `${problem} It is ticked below.` : problem);
}

async function answer() {
  const taught = Object.assign(shown, { problem: null });
  const saving = save(taught, [asExample(Object.fromEntries(taught.lists.map(({ name, ticked }) => [name, [...ticked]])))]);
  answered.push(taught);
  if (wayBack) show(null, "Storing your answer…");
  else goOn();
  try {
    await saving;
    if (wayBack && !shown) location.replace(new URL("#stored", wayBack));
  } catch (error) {
    if (answered.includes(taught)) answered.splice(answered.lastIndexOf(taught), 1);
    (error.status === NEWER_ANSWER ? showNewerAnswer : comeBackTo)(taught, `That answer was not stored. ${error.message}`);
  }
}

async function undo() {
  const taught = answered.pop();
  const examples = taught.lists.filter(({ example }) => example);
  const before = examples.map(({ name, given, example }) => ({ ...asExample({ [name]: given.map(({ label }) => label) }), ...example }));
  comeBackTo(taught);
  try {
    await save(taught, [{ facets: Object.fromEntries(taught.lists.map(({ name }) => [name, null])) }, ...before]);
    refresh();
  } catch (error) {
    if (error.status !== NEWER_ANSWER) answered.push(taught);
    (error.status === NEWER_ANSWER ? showNewerAnswer : comeBackTo)(taught, `That answer was not undone. ${error.message}`);
  }
}

byId("answer").addEventListener("submit", (event) => {
  event.preventDefault();
  answer();
});
byId("none").addEventListener("click", () => {
  for (const { ticked } of shown.lists) ticked.clear();
  answer();
});
byId("skip").addEventListener("click", () => (wayBack ? location.replace(wayBack) : goOn()));
byId("retry").addEventListener("click", goOn);
byId("undo").addEventListener("click", undo);
byId("apply").addEventListener("click", () =>
  // A failed save shows its document again, so the page stays.
  Promise.all(saves).then(() => location.assign(`/topics/apply?${new URLSearchParams({ index })}`), () => {}),
);
// After a click, Enter must accept the next document, and not press the same button again.
byId("teach").addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
// Only on this page can an editor learn that a save has failed.
addEventListener("beforeunload", (event) => saves.size && event.preventDefault());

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

topicBox(byId("other"), byId("completions"), (query) => read("/teach/topics", { query }), (topic) => tick(shown?.lists ?? [], topic));
goOn();
