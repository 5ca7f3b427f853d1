// Show the index that is chosen, and follow a review or an Apply until it has ended.
const choice = document.getElementById("choice");
choice.addEventListener("change", () => choice.submit());
// After the back button, the browser may keep what was chosen rather than what the URL says.
addEventListener("pageshow", () => choice.reset());

// A double tap on Apply or Undo would be told that someone else had come first.
let isSent = false;
addEventListener("pageshow", () => (isSent = false));
addEventListener("submit", (event) => {
  if (isSent) event.preventDefault();
  isSent ||= event.target.method === "post";
});

const PAUSE = 1500;
async function follow() {
  const html = await fetch(location.href).then((reply) => reply.ok && reply.text(), () => null);
  const running = html && new DOMParser().parseFromString(html, "text/html").getElementById("running");
  // The workers' last writes take a moment to be counted.
  if (html && !running) return setTimeout(() => location.reload(), PAUSE);
  const shown = document.getElementById("running");
  if (running && running.innerHTML !== shown.innerHTML) shown.replaceChildren(...running.childNodes);
  setTimeout(follow, PAUSE);
}
if (document.getElementById("running")) setTimeout(follow, PAUSE);
