import "../household/timeline.js";

/** Scrolls the stay, but not the page, to the request that the page is about. */
function showCurrent() {
  const timeline = document.querySelector(".timeline");
  const current = timeline.querySelector("[aria-current]");
  timeline.scrollTop = current.hidden ? 0 : current.offsetTop - timeline.clientHeight / 3;
}

showCurrent();
document.querySelector("#history select").addEventListener("input", showCurrent);
