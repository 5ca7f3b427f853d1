// The search page's form and its panel of facets. It works without this, only less smoothly.
const form = document.querySelector("form.search");
const input = form.elements.query;
const facets = document.getElementById("facets");

// The filters stay behind, since their values belong to the other index.
form.elements.index.addEventListener("change", (event) => {
  location.search = new URLSearchParams({ index: event.target.value, ...(input.value && { query: input.value }) });
});

// `maxlength` would cut a paste without a word.
input.addEventListener("input", () => {
  const characters = [...input.value];
  const isTooLong = characters.length > input.dataset.maxLength;
  if (isTooLong) input.value = characters.slice(0, input.dataset.maxLength).join("");
  document.getElementById("cut").hidden = !isTooLong;
});

// After the back button, the browser may keep what was typed and chosen rather than what the URL says.
addEventListener("pageshow", (event) => event.persisted && form.reset());

// The order switch leads back to itself, which on a phone is inside the closed panel.
const target = document.getElementById(location.hash.slice(1));
if (facets.contains(target) && !facets.checkVisibility()) {
  facets.showPopover();
  target.scrollIntoView();
}
