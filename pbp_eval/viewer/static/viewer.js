// How far a view may drift from the leading one before it is set right.
const DRIFT_SECONDS = { playing: 0.2, paused: 0.01 };

/** One recording's views and steps. The view that loaded first leads, and the rest follow it. */
class Player {
  constructor(element) {
    this.id = element.dataset.id;
    this.videos = [...element.querySelectorAll("video")];
    this.button = element.querySelector(".controls button");
    this.slider = element.querySelector(".controls input");
    this.stepList = element.querySelector(".steps");
    this.loaded = [];
    this.stepOfFrame = [];
    this.button.onclick = () => this.playOrPause();
    this.slider.oninput = () => this.seek(Number(this.slider.value));
    [...this.stepList.children].forEach((item, step) => {
      item.onclick = () => this.seek(this.stepOfFrame.indexOf(step));
    });
  }

  get leader() {
    return this.loaded[0];
  }

  /** Has the server render one view, then shows it. */
  async load(video) {
    const view = video.dataset.view;
    const caption = video.nextElementSibling;
    const address = `/renders/${this.id}/${view}`;
    caption.textContent = `${view}: rendering…`;
    try {
      const response = await fetch(address, { method: "POST" });
      const render = await response.json();
      if (render.error) throw new Error(render.error);
      await new Promise((resolve, reject) => {
        video.onloadeddata = resolve;
        video.onerror = () => reject(new Error("The video does not play. Run `pbp verify`."));
        video.src = address;
      });
      this.fps = render.fps;
      this.stepOfFrame = render.steps;
    } catch (error) {
      caption.textContent = `${view}: ${error.message}`;
      caption.className = "bad";
      return;
    }
    caption.textContent = view;
    this.slider.max = this.stepOfFrame.length - 1;
    this.button.disabled = false;
    this.slider.disabled = false;
    this.loaded.push(video);
    if (video === this.leader) this.followLeader();
  }

  playOrPause() {
    if (this.leader.ended) this.seek(0);
    if (this.leader.paused) this.leader.play();
    else this.leader.pause();
  }

  seek(frame) {
    // The middle of the frame, since rounding could take its start for the frame before.
    for (const video of this.loaded) video.currentTime = (frame + 0.5) / this.fps;
  }

  followLeader() {
    const [leader, ...followers] = this.loaded;
    for (const video of followers) keepInStep(video, leader);
    const frame = Math.min(this.stepOfFrame.length - 1, Math.floor(leader.currentTime * this.fps));
    this.slider.value = frame;
    this.highlight(this.stepList.children[this.stepOfFrame[frame]]);
    const label = leader.paused ? "Play" : "Pause";
    if (this.button.textContent !== label) this.button.textContent = label;
    requestAnimationFrame(() => this.followLeader());
  }

  highlight(item) {
    if (item === this.highlighted) return;
    this.highlighted?.classList.remove("current");
    this.highlighted = item;
    item.classList.add("current");
    this.stepList.scrollTop = item.offsetTop - this.stepList.clientHeight / 2;
  }
}

function keepInStep(video, leader) {
  const drift = Math.abs(video.currentTime - leader.currentTime);
  const allowed = leader.paused ? DRIFT_SECONDS.paused : DRIFT_SECONDS.playing;
  if (!video.seeking && drift > allowed) video.currentTime = leader.currentTime;
  if (leader.paused) video.pause();
  else if (video.paused && !video.ended) video.play();
}

document.querySelector("form")?.addEventListener("change", (event) => event.currentTarget.submit());

const players = [...document.querySelectorAll(".player[data-id]")].map((element) => new Player(element));
// One at a time, so that leaving the page leaves at most one render behind.
for (const player of players) {
  for (const video of player.videos) await player.load(video);
}
