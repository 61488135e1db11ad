import { askServer } from "./server.js";

/**
 * Has the server render the views that are on show, one at a time.
 *
 * The server draws a video only while a page keeps asking for it, and first for the page that was seen last.
 */
export class Loader {
  constructor(players) {
    this.waiting = players.flatMap((player) => player.figures.map((figure) => new View(player, figure)));
    this.failed = [];
    this.seen = document.hidden ? 0 : Date.now();
    for (const view of this.waiting) view.retry.onclick = () => this.retry();
    for (const event of ["focus", "pageshow", "visibilitychange"]) {
      window.addEventListener(event, () => {
        if (!document.hidden) this.seen = Date.now();
      });
    }
    this.run();
  }

  /** To be called whenever more views have come on show. */
  async run() {
    if (this.isRunning) return;
    this.isRunning = true;
    for (let view = this.next(); view; view = this.next()) await this.load(view);
    this.isRunning = false;
  }

  /** Asks for the views in `element` at once. The server pauses the page's earlier work for them. */
  loadNow(element) {
    for (const view of this.waiting) {
      if (element.contains(view.figure) && view.figure.checkVisibility()) this.load(view);
    }
  }

  async load(view) {
    this.waiting = this.waiting.filter((other) => other !== view);
    try {
      const render = await this.rendered(view);
      if (render) await view.show(render);
      else this.waiting.unshift(view);
    } catch (error) {
      view.showError(error.message);
      this.failed.push(view);
    }
  }

  /** All that failed, since most causes are not one video's own. */
  retry() {
    for (const view of this.failed) view.showProgress("Waiting", 0);
    this.waiting.unshift(...this.failed);
    this.failed = [];
    this.run();
  }

  next() {
    const shown = this.waiting.filter((view) => view.figure.checkVisibility());
    return shown.find((view) => view.isInWindow) ?? shown[0];
  }

  /** What the server says of the finished video, or `null` if the user hides it before that. */
  async rendered(view) {
    while (view.figure.checkVisibility()) {
      const response = await askServer(`${view.address}/progress?seen=${this.seen}`, { method: "POST" });
      const answer = await response.json().catch(() => ({ error: "The viewer failed. Its terminal says why." }));
      if (answer.error) throw new Error(answer.error);
      if (!("progress" in answer)) return answer;
      view.showProgress(progressInWords(answer), answer.progress);
    }
    view.showProgress("Waiting", 0);
    return null;
  }
}

function progressInWords(answer) {
  if (answer.waiting) return "Waiting for another video";
  return answer.progress ? `Rendering, ${Math.floor(100 * answer.progress)}%` : "Planning the motion";
}

/** One video's place on the page. */
class View {
  constructor(player, figure) {
    this.player = player;
    this.figure = figure;
    this.address = figure.dataset.address;
    this.status = figure.querySelector(".status");
    [this.text, this.bar, this.retry] = this.status.children;
  }

  get isInWindow() {
    const { top, bottom } = this.figure.getBoundingClientRect();
    return bottom > 0 && top < window.innerHeight;
  }

  showProgress(text, share) {
    this.text.textContent = text;
    this.text.className = "";
    this.bar.value = share;
    this.bar.hidden = false;
    this.retry.hidden = true;
  }

  showError(message) {
    this.text.textContent = message;
    this.text.className = "bad";
    this.bar.hidden = true;
    this.retry.hidden = false;
  }

  async show(render) {
    const video = this.figure.querySelector("video");
    const loaded = new Promise((resolve, reject) => {
      video.onloadedmetadata = resolve;
      video.onerror = () => reject(new Error("The video does not play. If retrying fails, run `pbp verify`."));
    });
    video.preload = "auto";
    video.src = this.address;
    await loaded;
    this.status.hidden = true;
    this.figure.querySelector(".enlarge").disabled = false;
    this.player.add(video, render);
  }
}
