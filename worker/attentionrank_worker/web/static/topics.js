// Show the index that is chosen, and a review as soon as it has ended.
const choice = document.getElementById("choice");
choice.addEventListener("change", () => choice.submit());
// After the back button, the browser may keep what was chosen rather than what the URL says.
addEventListener("pageshow", () => choice.reset());

async function awaitReview() {
  const html = await fetch(location.href).then((reply) => reply.text(), () => null);
  const page = html && new DOMParser().parseFromString(html, "text/html");
  if (page && !page.getElementById("running")) location.reload();
  else setTimeout(awaitReview, 1500);
}
if (document.getElementById("running")) setTimeout(awaitReview, 1500);
