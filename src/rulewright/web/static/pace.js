// Pause and speed, for whatever plays by itself.
import { h, icon, keys, redraw, sleep, still } from "./kit.js";

const SPEEDS = [0.5, 1, 2, 4, 16];

// A control that is clicked does not take the focus, so that Space goes on meaning pause.
document.addEventListener("mousedown", (event) => event.target.closest(".segments, .transport button, .final footer") && event.preventDefault());

export class Pace {
  constructor(paused, changed = () => {}) {
    Object.assign(this, { paused, changed, speed: 1 });
    this.toggle = h("button.primary.square", { onclick: () => this.pause(!this.paused), title: "Space" });
    this.speeds = h(".segments", { role: "group", "aria-label": "Speed" });
    const shift = (by) => this.setSpeed(SPEEDS[SPEEDS.indexOf(this.speed) + by] ?? this.speed);
    keys({ " ": () => this.pause(!this.paused), "+": () => shift(1), "=": () => shift(1), "-": () => shift(-1) });
    this.draw();
  }

  draw() {
    redraw(this.toggle, icon(this.paused ? "play" : "pause")).ariaLabel = this.paused ? "Play" : "Pause";
    const choice = (speed) =>
      h("button", { "data-key": speed, "aria-pressed": speed === this.speed, onclick: () => this.setSpeed(speed) }, `${speed === 0.5 ? "½" : speed}×`);
    redraw(this.speeds, SPEEDS.map(choice));
  }

  setSpeed(speed) {
    this.speed = speed;
    this.draw();
  }

  pause(paused) {
    this.paused = paused;
    this.draw();
    if (!paused) this.resume?.();
    this.changed();
  }

  /** Waits as long as a step takes to follow, and then for as long as play is paused. */
  async wait(ms = 700) {
    await sleep(ms / this.speed);
    while (this.paused) await new Promise((resume) => (this.resume = resume));
  }
}

/** The pause before a bot answers a human, which is only there for its movement to be seen. */
export const beat = (ms = 500) => sleep(still() ? 0 : ms);
