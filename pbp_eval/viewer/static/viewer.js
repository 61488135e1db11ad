const DRIFT_SECONDS = 0.2;

/** One recording's views and steps, kept at the frame of whichever view came first. */
class Player {
  constructor(element) {
    this.id = element.dataset.id;
    this.videos = [...element.querySelectorAll("video")];
    this.button = element.querySelector(".controls button");
    this.slider = element.querySelector(".controls input");
    this.list = element.querySelector(".steps");
    this.ready = [];
    this.button.onclick = () => this.toggle();
    this.slider.oninput = () => this.seek(Number(this.slider.value));
    [...this.list.children].forEach((item, step) => (item.onclick = () => this.track && this.seek(this.track.steps.indexOf(step))));
  }

  async load(video) {
    const view = video.dataset.view, caption = video.nextElementSibling, address = `/renders/${this.id}/${view}`;
    caption.textContent = `${view}: rendering…`;
    try {
      const answer = await (await fetch(address, { method: "POST" })).json();
      if (answer.error) throw new Error(answer.error);
      await new Promise((resolve, reject) => {
        video.onloadeddata = resolve;
        video.onerror = () => reject(new Error("The video does not play. Run `pbp verify`."));
        video.src = address;
      });
      this.track = answer;
    } catch (error) {
      caption.textContent = `${view}: ${error.message}`;
      caption.className = "bad";
      return;
    }
    caption.textContent = view;
    this.slider.max = this.track.steps.length - 1;
    this.button.disabled = this.slider.disabled = false;
    if (this.ready.push(video) === 1) this.follow();
  }

  toggle() {
    const [leader] = this.ready;
    if (leader.ended) this.seek(0);
    if (leader.paused) leader.play();
    else leader.pause();
  }

  seek(frame) {
    for (const video of this.ready) video.currentTime = (frame + 0.5) / this.track.fps;
  }

  follow() {
    const [leader, ...others] = this.ready, { fps, steps } = this.track;
    for (const video of others) {
      const drift = Math.abs(video.currentTime - leader.currentTime);
      if (!video.seeking && drift > (leader.paused ? 0.01 : DRIFT_SECONDS)) video.currentTime = leader.currentTime;
      if (leader.paused) video.pause();
      else if (video.paused && !video.ended) video.play();
    }
    const frame = Math.min(steps.length - 1, Math.floor(leader.currentTime * fps));
    const item = this.list.children[steps[frame]], label = leader.paused ? "Play" : "Pause";
    this.slider.value = frame;
    if (this.button.textContent !== label) this.button.textContent = label;
    if (item !== this.current) {
      this.current?.classList.remove("current");
      (this.current = item).classList.add("current");
      this.list.scrollTop = item.offsetTop - this.list.clientHeight / 2;
    }
    requestAnimationFrame(() => this.follow());
  }
}

document.querySelector("form")?.addEventListener("change", (event) => event.currentTarget.submit());

// One at a time, so that leaving the page leaves at most one render behind.
for (const player of [...document.querySelectorAll(".player[data-id]")].map((element) => new Player(element))) {
  for (const video of player.videos) await player.load(video);
}
