// Fetch an explanation into the page. The page stays, so no failure takes away what was typed.
const form = document.getElementById("asking");
const why = document.getElementById("why");
const BUSY = 429;
let pending = null;

function say(text, kind) {
  const line = Object.assign(document.createElement("p"), { textContent: text, className: kind });
  line.setAttribute("role", kind === "warning" ? "alert" : "status");
  why.replaceChildren(line);
}

function send(fields, signal) {
  const url = new URL(form.action);
  if (form.method === "post") return fetch(url, { method: "POST", body: fields, signal });
  url.search = fields;
  return fetch(url, { signal });
}

async function explain() {
  pending?.abort();
  const { signal } = (pending = new AbortController());
  const fields = new URLSearchParams(new FormData(form));
  if (String(fields).length > Number(form.dataset.maxBytes)) {
    return say("This text is too large for the page. Shorten it, or use: attentionrank explain FILE", "warning");
  }
  say("Reading the text…", "note");
  try {
    let reply = await send(fields, signal);
    while (reply.status === BUSY) {
      say("The server is busy with other texts. This one comes next…", "note");
      await new Promise((done) => setTimeout(done, 1000));
      reply = await send(fields, signal);
    }
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (reply.ok) why.replaceChildren(...page.getElementById("why").childNodes);
    else say(page.getElementById("problem").textContent, "warning");
  } catch {
    if (!signal.aborted) say("The server does not answer. Try again in a moment.", "warning");
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  explain();
});
if ("atOnce" in form.dataset) explain();
