"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function enableFilters(form) {
  const cards = all(".finding").map((card) => ({
    ...card.dataset,
    reviewers: all("[data-reviewer]", card).map((name) => name.dataset.reviewer),
    text: card.textContent.toLowerCase(),
  }));
  const followers = all("[data-finding]"); // cards, pins in the material and rows of the grid
  form.hidden = false;
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    const chosen = new FormData(form);
    const [severities, reviewer] = [chosen.getAll("severity"), chosen.get("reviewer")];
    const words = chosen.get("words").toLowerCase().split(/\s+/);
    const matches = (card) =>
      severities.includes(card.severity) &&
      (!reviewer || card.reviewers.includes(reviewer)) &&
      words.every((word) => card.text.includes(word));
    const shown = new Set(cards.filter(matches).map((card) => card.finding));
    for (const element of followers) element.hidden = !shown.has(element.dataset.finding);
    document.getElementById("shown").textContent =
      shown.size < cards.length ? `Filtered: ${shown.size} of ${cards.length} findings are shown.` : "";
  });
}

// Where the material stands beside the list, only the material moves.
function showInMaterial(event) {
  const pin = document.getElementById(event.target.closest("a.place")?.hash.slice(1));
  const pane = document.getElementById("material");
  if (!pin || getComputedStyle(pane).position !== "sticky") return;
  event.preventDefault();
  pin.closest("details").open = true;
  pin.focus({ preventScroll: true });
  const { top, bottom } = pane.getBoundingClientRect();
  pane.scrollTop += pin.getBoundingClientRect().top - (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2;
  pin.scrollIntoView({ block: "nearest" });
}

all("#filters").forEach(enableFilters);
document.addEventListener("click", showInMaterial);
