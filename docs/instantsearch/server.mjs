// Serves the page, and turns its searches into requests to the cluster, which the browser never sees.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import Searchkit from "searchkit";

const { SEARCH_URL = "http://127.0.0.1:9200", INDEX = "articles", PORT = 3000 } = process.env;
const LEVELS = ["keyphrases_paths.lvl0", "keyphrases_paths.lvl1", "keyphrases_paths.lvl2"];
const FILES = {
  "/": "index.html",
  "/instantsearch.js": "node_modules/instantsearch.js/dist/instantsearch.production.min.js",
  "/client.js": "node_modules/@searchkit/instantsearch-client/dist/umd/index.global.js",
};

const searchkit = new Searchkit({
  connection: { host: SEARCH_URL },
  search_settings: {
    search_attributes: ["title", "body"],
    result_attributes: ["title"],
    facet_attributes: LEVELS.map((field) => ({ attribute: field, field, type: "string" })),
  },
});

async function answer(request) {
  if (request.method === "POST" && request.url === "/search") {
    // The server names the index, so that a visitor cannot choose another.
    const searches = (await json(request)).map((search) => ({ ...search, indexName: INDEX }));
    return [200, "application/json", JSON.stringify(await searchkit.handleInstantSearchRequests(searches))];
  }
  const file = FILES[request.url];
  if (!file) return [404, "text/plain", "There is nothing at this address."];
  return [200, file.endsWith(".js") ? "text/javascript" : "text/html", await readFile(new URL(file, import.meta.url))];
}

createServer(async (request, response) => {
  const [status, type, body] = await answer(request).catch((error) => {
    console.error(error);
    return [500, "text/plain", "The search failed. The server's log says why."];
  });
  response.writeHead(status, { "content-type": `${type}; charset=utf-8` }).end(body);
}).listen(PORT, "127.0.0.1", () => console.log(`Open http://127.0.0.1:${PORT}`));
