import { Filters } from "./filters.js";
import { Loader } from "./loader.js";
import { Player } from "./player.js";
import { Replay } from "./replay.js";
import { Timeline } from "./timeline.js";

const form = document.querySelector("#filters");
if (form) new Filters(form);

const players = [...document.querySelectorAll(".player.filmed")].map((element) => new Player(element));
const loader = new Loader(players);

const turns = document.querySelector("#turns");
const planPlayer = players.find((player) => player.element.closest("#plan"));
if (turns) new Replay(turns, planPlayer);

const timeline = document.querySelector("#history");
if (timeline) new Timeline(timeline);
// A recording of a history comes on show when it is opened, or the history is widened again.
timeline?.addEventListener("toggle", (event) => loader.loadNow(event.target), { capture: true });
timeline?.addEventListener("narrowed", () => loader.run());

document.querySelector("#view-choice")?.addEventListener("change", (event) => {
  for (const figure of document.querySelectorAll(".comparison figure")) {
    figure.hidden = figure.dataset.view !== event.target.value;
  }
  loader.run();
});
