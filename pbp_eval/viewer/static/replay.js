import { markCurrent } from "./player.js";

/** An interactive run's turns, shown one at a time and in step with the plan's video, if it has one. */
export class Replay {
  constructor(element, player) {
    this.player = player;
    this.items = [...element.querySelectorAll(".steps li")];
    this.articles = [...element.querySelectorAll("article")];
    this.items.forEach((item, turn) => (item.onclick = () => this.goTo(turn)));
    this.buttons = [...element.querySelectorAll("[data-move]")];
    for (const button of this.buttons) {
      button.onclick = () => this.goTo(this.turn + Number(button.dataset.move));
    }
    if (player) player.onstep = (step) => this.show(this.items.findIndex((item) => stepsDone(item) === step + 1));
    this.show(0);
  }

  goTo(turn) {
    this.show(turn);
    this.player?.showAfter(stepsDone(this.items[this.turn]));
  }

  show(turn) {
    if (turn === this.turn || !this.items[turn]) return;
    this.turn = turn;
    markCurrent(this.items[turn]);
    this.articles.forEach((article, index) => (article.hidden = index !== turn));
    for (const button of this.buttons) button.disabled = !this.items[turn + Number(button.dataset.move)];
  }
}

function stepsDone(item) {
  return Number(item.dataset.stepsDone);
}
