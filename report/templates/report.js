// Unfolds the trial that a link leads to. Everything else works without scripts.
function reveal(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  const fold = target?.closest("details");
  if (fold) fold.open = true;
  return target;
}
addEventListener("click", (event) => reveal(event.target.closest("a")?.hash ?? ""));
addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash)?.scrollIntoView();
