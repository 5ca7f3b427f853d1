// Swap in a fresh copy of the page, which may be the one that says what is down.
const main = document.querySelector("main");

async function refresh() {
  if (!document.hidden) {
    try {
      const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
      const focused = [...main.querySelectorAll("a")].indexOf(document.activeElement);
      main.replaceChildren(...page.querySelector("main").childNodes);
      main.querySelectorAll("a")[focused]?.focus();
    } catch {
      main.textContent = "This server does not answer. Trying again…";
    }
  }
  setTimeout(refresh, 3000);
}

setTimeout(refresh, 3000);
