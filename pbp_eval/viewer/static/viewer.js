import { Filters } from "./filters.js";
import { Loader } from "./loader.js";
import { Player } from "./player.js";
import { Replay } from "./replay.js";

const form = document.querySelector("#filters");
if (form) new Filters(form);

const players = [...document.querySelectorAll(".player.filmed")].map((element) => new Player(element));
const loader = new Loader(players);

const turns = document.querySelector("#turns");
const planPlayer = players.find((player) => player.element.closest("#plan"));
if (turns) new Replay(turns, planPlayer);

// A player comes on show when its `details` is opened, or when a track's script says so.
document.addEventListener("toggle", (event) => loader.loadNow(event.target), { capture: true });
document.addEventListener("playersshown", () => loader.run());

document.querySelector("#view-choice")?.addEventListener("change", (event) => {
  for (const figure of document.querySelectorAll(".comparison figure")) {
    figure.hidden = figure.dataset.view !== event.target.value;
  }
  loader.run();
});
