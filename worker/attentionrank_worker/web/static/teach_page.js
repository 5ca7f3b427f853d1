// What the scripts of the Teach page share: its elements, and the requests to the server.
export const byId = (id) => document.getElementById(id);
export const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
export const { index } = byId("teach").dataset;

// Show a text, or hide its element if there is none.
export const say = (id, text) => Object.assign(byId(id), { textContent: text ?? "", hidden: !text });

async function request(url, options) {
  const reply = await fetch(url, options).catch(() => null);
  const value = await reply?.json().catch(() => undefined);
  if (reply?.ok && value !== undefined) return value;
  throw Object.assign(new Error(value?.detail ?? "The server does not answer. Try again in a moment."), { status: reply?.status });
}

export const read = (path, fields) => request(`${path}?${new URLSearchParams({ ...fields, index })}`);

// With `keepalive`, a write arrives even if the page is left meanwhile.
export const write = (path, fields) =>
  request(path, { method: "POST", keepalive: true, headers: { "content-type": "application/json" }, body: JSON.stringify({ index, ...fields }) });
