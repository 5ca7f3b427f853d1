// Fetch an explanation into the page. The page stays, so no failure takes away what was typed.
const form = document.getElementById("asking");
const why = document.getElementById("why");
const BUSY = 429;
let isExplaining = false;
let wanted = null;

function say(text, kind) {
  const line = Object.assign(document.createElement("p"), { textContent: text, className: kind });
  line.setAttribute("role", kind === "warning" ? "alert" : "status");
  why.replaceChildren(line);
}

function asked() {
  return new URLSearchParams(new FormData(form));
}

function send(fields) {
  const url = new URL(form.action);
  if (form.method === "post") return fetch(url, { method: "POST", body: fields });
  url.search = fields;
  return fetch(url);
}

async function explain(fields) {
  const [size, limit] = [String(fields).length, Number(form.dataset.maxBytes)];
  if (size > limit) {
    const sizes = `it takes ${size.toLocaleString("en")} bytes to send, and the limit is ${limit.toLocaleString("en")}`;
    return say(`This text is too large for the page: ${sizes}. Shorten it, or use: attentionrank explain FILE`, "warning");
  }
  say("Reading the text…", "note");
  try {
    let reply = await send(fields);
    while (reply.status === BUSY) {
      say("The server is busy with other texts. This one comes next…", "note");
      await new Promise((done) => setTimeout(done, 1000));
      reply = await send(fields);
    }
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (reply.ok) why.replaceChildren(...page.getElementById("why").childNodes);
    else say(page.getElementById("problem").textContent, "warning");
  } catch {
    say("The server does not answer. Try again in a moment.", "warning");
  }
}

// One request at a time, since the server cannot drop one that has begun. A new question waits.
async function explainInTurn(showAnswer) {
  wanted = { fields: asked(), showAnswer };
  if (isExplaining) return;
  isExplaining = true;
  let answered;
  while (String(answered) !== String(wanted.fields)) await explain((answered = wanted.fields));
  isExplaining = false;
  if (wanted.showAnswer) why.querySelector(".why-box, .warning, h2")?.scrollIntoView({ block: "nearest" });
}

// A question about a stored document goes into the address, so that it can be shared.
function keepQuestion() {
  const url = new URL(form.action);
  url.search = asked();
  url.searchParams.delete("why");
  if (!url.searchParams.get("phrase")) url.searchParams.delete("phrase");
  history.replaceState(null, "", url);
}

// A pasted text is too long for the address, so the tab keeps it for a reload and for the back button.
function keepPastedText() {
  const [{ type }] = performance.getEntriesByType("navigation");
  const kept = new URLSearchParams(type === "navigate" ? "" : (sessionStorage.getItem("pasted") ?? ""));
  for (const [name, value] of kept) form.elements[name].value = value;
  if (kept.get("text")) explainInTurn(false);
  addEventListener("pagehide", () => {
    const fields = String(asked());
    sessionStorage.setItem("pasted", fields.length > form.dataset.maxBytes ? "" : fields);
  });
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (form.method === "get") keepQuestion();
  explainInTurn(true);
});
if (form.method === "post") keepPastedText();
if ("atOnce" in form.dataset) explainInTurn(Boolean(asked().get("phrase")));
