// Bring the page up to date in place, so that the focus, the selection and the scroll position stay.
// The fresh copy may be the page that says what is down.
const main = document.querySelector("main");
const [PAUSE, WARN_AFTER, GIVE_UP_AFTER] = [3000, 5000, 60000];

// Nodes with one key are taken for the same. A text goes by the element before it.
function byKey(parent) {
  const nodes = new Map();
  let before = "";
  for (const node of parent.childNodes) {
    let key = node.nodeType === Node.ELEMENT_NODE ? `${node.tagName}#${node.id}.${node.classList[0]}` : `after ${before}`;
    while (nodes.has(key)) key += "+";
    nodes.set(key, node);
    before = key;
  }
  return nodes;
}

function update(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    const isSelected = !getSelection().isCollapsed && getSelection().containsNode(node, true);
    if (node.data !== fresh.data && !isSelected) node.data = fresh.data;
    return;
  }
  for (const { name, value } of fresh.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  const [old, wanted] = [byKey(node), byKey(fresh)];
  old.forEach((child, key) => wanted.has(key) || child.remove());
  let next = node.firstChild;
  for (const [key, child] of wanted) {
    if (old.has(key)) update(old.get(key), child);
    if (old.get(key) === next) next = next.nextSibling;
    else node.insertBefore(old.get(key) ?? child, next);
  }
}

// What the page last knew must not pass for the present.
function sayOutOfDate() {
  const textContent = "This server does not answer, so this page may be out of date. Trying again…";
  document.getElementById("no-answer")?.remove();
  main.prepend(Object.assign(document.createElement("p"), { id: "no-answer", className: "warning", textContent }));
  for (const health of main.querySelectorAll(".health")) {
    Object.assign(health, { className: "health poor", textContent: "unknown" });
  }
}

async function refresh() {
  if (!document.hidden) {
    // A large cluster may just be slow, so the request goes on for a while after the warning.
    const request = new AbortController();
    const timers = [setTimeout(sayOutOfDate, WARN_AFTER), setTimeout(() => request.abort(), GIVE_UP_AFTER)];
    try {
      const reply = await fetch(location.href, { signal: request.signal });
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      update(main, page.querySelector("main"));
      document.title = page.title;
    } catch {
      sayOutOfDate();
    }
    timers.forEach(clearTimeout);
  }
  setTimeout(refresh, PAUSE);
}

setTimeout(refresh, PAUSE);
