// The Teach page's account of the examples.
import { byId, read, say } from "./teach_page.js";

const number = (value) => value.toLocaleString("en");

export function showProgress({ examples, least, estimates, model_labelled, not_applied }) {
  const count = `${number(examples)} example${examples === 1 ? "" : "s"}.`;
  const figures = estimates.map(({ title, before, now }) => {
    const [from, to, low, high] = [before.value, now.value, now.low, now.high].map(Math.round);
    return `Estimated F1${title ? ` of ${title}` : ""}: ${from} without them, ${to} with them (${low} to ${high}).`;
  });
  byId("quality").textContent = `${count} ${figures.join(" ") || `Quality is estimated from ${least} on.`}`;
  byId("pending").textContent = not_applied
    ? `Not applied yet: ${not_applied}. Apply first shows what they would change.`
    : "Nothing waits to be applied.";
  if (byId("check")) say("check", model_labelled && `Check ${model_labelled} model-labelled`);
}

export const refresh = () => read("/teach/progress").then(showProgress, (error) => say("pending", error.message));
