// The Teach page's account of the examples, and of what an Apply does to the index.
import { byId, element, index, read, say, write } from "./teach_page.js";

const [PAUSE, CHANGES_SHOWN] = [1500, 20];
const COUNTS_BEFORE = `counts before Apply in ${index}`; // The tab keeps them, since an editor may leave and come back.
const number = (value) => value.toLocaleString("en");
let isFollowing = false;

export function showProgress({ examples, least, estimates, model_labelled, not_applied }) {
  const count = `${number(examples)} example${examples === 1 ? "" : "s"}.`;
  const figures = estimates.map(({ title, before, now }) => {
    const [from, to, low, high] = [before.value, now.value, now.low, now.high].map(Math.round);
    return `Estimated F1${title ? ` of ${title}` : ""}: ${from} without them, ${to} with them (${low} to ${high}).`;
  });
  byId("quality").textContent = `${count} ${figures.join(" ") || `Quality is estimated from ${least} on.`}`;
  byId("pending").textContent = not_applied
    ? `Not applied yet: ${not_applied}. Apply fits the topics and tags the documents again.`
    : "Nothing waits to be applied.";
  if (byId("check")) say("check", model_labelled && `Check ${model_labelled} model-labelled`);
}

export const refresh = () => read("/teach/progress").then(showProgress, (error) => say("pending", error.message));

export async function apply() {
  try {
    // A second Apply during the first is compared with the time before both.
    if (!sessionStorage.getItem(COUNTS_BEFORE)) sessionStorage.setItem(COUNTS_BEFORE, JSON.stringify(await read("/teach/counts")));
    await write("/api/examples", { apply: true });
    follow();
  } catch (error) {
    if (!isFollowing) sessionStorage.removeItem(COUNTS_BEFORE);
    say("blocking", `Nothing was applied. ${error.message}`);
  }
}

// Show the workers' progress until they are done, and then what has changed.
export async function follow() {
  if (isFollowing) return;
  isFollowing = true;
  // The last writes take a moment to be counted, so the work must be seen done twice.
  for (let doneLooks = 0; doneLooks < 2; await new Promise((done) => setTimeout(done, PAUSE))) {
    try {
      const work = await read("/teach/applying");
      doneLooks = work ? 0 : doneLooks + 1;
      if (work) showWork(work);
      else if (doneLooks === 2 || (byId("share").hidden && !sessionStorage.getItem(COUNTS_BEFORE))) break;
    } catch (error) {
      if (!byId("share").hidden) say("blocking", error.message);
    }
  }
  isFollowing = false;
  await showChanges().catch((error) => say("blocking", `What changed could not be counted. ${error.message}`));
}

function showWork({ step, share_done, blocking }) {
  const doing = step === "fit" ? "Step 1 of 2: fitting the topics." : `Step 2 of 2: tagging the documents again, ${Math.floor(100 * share_done)}% done.`;
  say("applying", doing);
  say("blocking", blocking.join(" "));
  if (share_done === null) byId("share").removeAttribute("value");
  else byId("share").value = share_done;
  byId("share").hidden = false;
  byId("pending").hidden = byId("changes").hidden = true;
}

async function showChanges() {
  const kept = JSON.parse(sessionStorage.getItem(COUNTS_BEFORE));
  if (!kept && byId("share").hidden) return;
  await refresh();
  byId("share").hidden = byId("blocking").hidden = true;
  byId("pending").hidden = false;
  say("applying", "Applied.");
  if (!kept) return;
  const [before, now] = [new Map(kept), new Map(await read("/teach/counts"))];
  sessionStorage.removeItem(COUNTS_BEFORE);
  const size = ([, from, to]) => Math.abs(to - from);
  const rows = [...new Set([...before.keys(), ...now.keys()])].map((label) => [label, before.get(label) ?? 0, now.get(label) ?? 0]);
  const changes = rows.filter(size).sort((a, b) => size(b) - size(a));
  const topics = changes.length === 1 ? "1 topic has" : `${changes.length ? number(changes.length) : "No"} topics have`;
  say("applying", `Applied. ${topics} another number of documents${changes[CHANGES_SHOWN] ? `; these ${CHANGES_SHOWN} changed most` : ""}.`);
  byId("changes").tBodies[0].replaceChildren(...changes.slice(0, CHANGES_SHOWN).map(tableRow));
  byId("changes").hidden = !changes.length;
}

function tableRow([label, ...counts]) {
  const row = element("tr");
  row.append(...[label, ...counts.map(number)].map((textContent) => element("td", { textContent, dir: "auto" })));
  return row;
}
