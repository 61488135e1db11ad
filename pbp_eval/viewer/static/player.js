// How far a view may drift from the leading one before it is set right.
const DRIFT_SECONDS = { playing: 0.2, paused: 0.01 };

/** One plan's views and steps. A view on show leads, and the rest follow it. */
export class Player {
  constructor(element) {
    this.element = element;
    this.figures = [...element.querySelectorAll("figure")];
    this.button = element.querySelector(".controls button");
    this.slider = element.querySelector(".controls input");
    this.stepList = element.querySelector(".steps");
    this.videos = [];
    this.stepOfFrame = [];
    // Called with the step that the user has played or moved the video to.
    this.onstep = () => {};
    this.button.onclick = () => this.playOrPause();
    this.slider.oninput = () => this.moveTo(Number(this.slider.value));
    for (const item of this.stepList.querySelectorAll("[data-step]")) {
      item.onclick = () => this.moveTo(this.stepOfFrame.indexOf(Number(item.dataset.step)));
    }
    for (const figure of this.figures) {
      figure.querySelector(".enlarge").onclick = () => this.enlarge(figure === this.enlarged ? null : figure);
      figure.querySelector("video").onclick = () => figure.querySelector(".enlarge").click();
    }
    document.addEventListener("keydown", (event) => event.key === "Escape" && this.enlarge(null));
  }

  get leader() {
    return this.videos.find((video) => video.checkVisibility()) ?? this.videos[0];
  }

  /** Takes in a view that has loaded. `render` is what the server said of it. */
  add(video, render) {
    this.fps = render.fps;
    this.stepOfFrame = render.steps;
    this.slider.max = this.stepOfFrame.length - 1;
    this.button.disabled = this.slider.disabled = this.stepOfFrame.length < 2;
    if (render.notes?.length) {
      const notes = this.element.querySelector(".notes");
      notes.textContent = `The picture cannot follow the plan: ${render.notes.join("; ")}`;
      notes.hidden = false;
    }
    if (this.leader) keepInStep(video, this.leader);
    this.videos.push(video);
    video.onplay = () => this.followLeader();
    video.onpause = () => this.followLeader();
    video.onseeking = () => this.followLeader();
    if (this.videos.length === 1 && this.stepsToShow) this.showAfter(this.stepsToShow);
    this.followLeader();
  }

  playOrPause() {
    if (this.leader.ended) this.seek(0);
    if (this.leader.paused) this.leader.play();
    else this.leader.pause();
  }

  /** Stops at the frame in which the first `count` steps are done, once there is a video. */
  showAfter(count) {
    this.stepsToShow = count;
    this.leader?.pause();
    this.seek(Math.max(0, this.stepOfFrame.lastIndexOf(count - 1)));
  }

  moveTo(frame) {
    if (!this.leader) return;
    this.seek(frame);
    this.onstep(this.stepOfFrame[frame]);
  }

  seek(frame) {
    // The middle of the frame, since rounding could take its start for the frame before.
    for (const video of this.videos) video.currentTime = (frame + 0.5) / this.fps;
  }

  /** Fills the window with one view, beside the controls and steps. `null` ends that. */
  enlarge(figure) {
    this.enlarged = figure;
    this.element.classList.toggle("enlarged", Boolean(figure));
    for (const other of this.figures) {
      other.classList.toggle("large", other === figure);
      other.querySelector(".enlarge").textContent = other === figure ? "Close" : "Enlarge";
    }
  }

  followLeader() {
    const leader = this.leader;
    for (const video of this.videos) {
      if (video !== leader) keepInStep(video, leader);
    }
    const frame = Math.min(this.stepOfFrame.length - 1, Math.floor(leader.currentTime * this.fps));
    this.slider.value = frame;
    this.highlight(this.stepList.querySelector(`[data-step="${this.stepOfFrame[frame]}"]`));
    const label = leader.paused ? "Play" : "Pause";
    if (this.button.textContent !== label) this.button.textContent = label;
    cancelAnimationFrame(this.nextFollow);
    if (leader.paused) return;
    this.onstep(this.stepOfFrame[frame]);
    this.nextFollow = requestAnimationFrame(() => this.followLeader());
  }

  highlight(item) {
    if (item && item !== this.highlighted) markCurrent(item);
    this.highlighted = item;
  }
}

/** Marks one item of a list of steps, and scrolls the list alone to it. */
export function markCurrent(item) {
  const list = item.parentElement;
  list.querySelector(".current")?.classList.remove("current");
  item.classList.add("current");
  list.scrollTop = item.offsetTop - list.clientHeight / 2;
}

function keepInStep(video, leader) {
  const drift = Math.abs(video.currentTime - leader.currentTime);
  const allowed = leader.paused ? DRIFT_SECONDS.paused : DRIFT_SECONDS.playing;
  if (!video.seeking && drift > allowed) video.currentTime = leader.currentTime;
  if (leader.paused) video.pause();
  else if (video.paused && !video.ended) video.play();
}
