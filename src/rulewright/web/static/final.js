// A final for the projector: the score, and each game as it unfolds. The address keeps the place through a reload.
import { mountBoard } from "./board.js";
import { capital, clamp, count, h, icon, kbd, keys, redraw, seatColour } from "./kit.js";
import { Pace } from "./pace.js";
import { api, button, failure, heading, main } from "./shell.js";

const BETWEEN_GAMES_MS = 3500;
const TOLD = 3;

class Final {
  constructor(key, about) {
    Object.assign(this, { key, about, pace: new Pace(true, () => this.element.classList.toggle("paused", this.pace.paused)) });
    [this.score, this.stage, this.story, this.veil, this.place] = [h("header.score"), h(".stage"), h("p.story"), h(".veil", { role: "status" }), h("output")];
    this.theatre = h(".theatre", this.stage, this.veil);
    const fill = () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());
    const full = button(".quiet.square", "expand", "Full screen", fill, { title: "Full screen (F)" });
    const hurry = () => {
      this.skipping = true;
      this.wake?.();
    };
    const skip = button(".quiet", "forward", "Skip", hurry, { title: "To the end of this game, or on to the next (S)" });
    const leave = h("a.button.quiet", { href: "/contest" }, icon("back"), "Standings");
    this.element = h(".final.paused", this.score, this.theatre, this.story, h("footer", leave, this.place, h(".row", this.pace.speeds, this.pace.toggle, skip, full)));
    keys({ f: () => full.click(), s: hurry });
    new ResizeObserver(() => this.fit()).observe(this.theatre);
  }

  /** A board is laid out at its usual size, and then enlarged as far as the screen allows. */
  fit() {
    const { theatre, stage } = this;
    const room = Math.min(theatre.clientWidth / stage.offsetWidth, theatre.clientHeight / stage.offsetHeight);
    stage.style.setProperty("scale", Number.isFinite(room) ? room : 1);
  }

  /** Each finalist keeps a place and a colour, whichever seat it has. */
  drawScore(seating, score, winners) {
    const { names, seats, length, title, byPayoff } = this.about;
    const doing = (side) => (seats.length > 1 ? `playing ${seats[seating.indexOf(side)]}` : seating.includes(side) ? "playing" : "waiting");
    const corner = (name, side) => h(".finalist", { style: { "--seat": seatColour(side) } }, h("div", h("h1", name), h("small", doing(side))), h("b", score[side]));
    const mark = (_, number) => {
      const side = winners[number] ?? null;
      const sign = number >= winners.length || byPayoff ? number + 1 : side === null ? "=" : icon(side ? "forward" : "back");
      return h("li", { style: side === null ? {} : { "--seat": seatColour(side) }, classes: { decided: number < winners.length } }, sign);
    };
    const games = Math.max(length, winners.length);
    const kind = byPayoff ? `the highest total in ${count(length, "game")}` : `best of ${length}`;
    const series = h(".series", h("p", `${title} final, ${kind}`), games <= 15 && h("ol", Array.from({ length: games }, mark)));
    const [first, ...others] = names.map(corner);
    redraw(this.score, first, series, others).classList.toggle("many", names.length > 2);
  }

  announce(kind, ...content) {
    this.element.dataset.state = kind;
    redraw(this.veil, h(".card", content));
  }

  game(number) {
    return api(`finals/${this.key}/game`, { number });
  }

  async open() {
    const { names, changed, played, over, seats } = this.about;
    heading([[names.join(" v ")]]);
    redraw(main, this.element);
    // Without a place in the address, it goes on from the latest game.
    const place = location.hash.slice(1) || `${Math.max(0, played - 1)}.${over ? "end" : 0}`;
    let [number, step] = place.split(".").map((part) => (part === "end" ? Infinity : Number(part) || 0));
    number = clamp(number, 0, played - over);
    this.drawScore([...seats.keys()], names.map(() => 0), []);
    this.announce("waiting", h("p.working", "The finalists are warming up"));
    let game = await this.game(number);
    for (let first = true; ; first = false, step = 0) {
      const welcome = () =>
        this.announce(
          "ready",
          h(".badge", icon("cup")),
          h("h2", names.map((name, side) => [side > 0 && h("i", " v "), name])),
          changed.map((name) => h("p", `${name}'s files have changed since the tournament.`)),
          h("button.primary.wide", { onclick: () => this.pace.pause(false) }, icon("play"), number || step ? "Go on" : "Begin", kbd("space")),
        );
      await this.unfold(game, await this.mount(game), number, step, first && step !== Infinity && welcome);
      history.replaceState(null, "", `#${number}.end`);
      this.conclude(game, number);
      if (game.over) return;
      await this.wait(BETWEEN_GAMES_MS);
      game = await this.game(++number);
    }
  }

  async mount({ replay, seating, before, winners }) {
    const about = await api(`replays/${replay}`);
    this.drawScore(seating, before, winners.slice(0, -1));
    const colours = getComputedStyle(this.theatre);
    seating.forEach((side, seat) => this.stage.style.setProperty(`--seat-${seat}`, colours.getPropertyValue(`--seat-${side}`)));
    const flipped = seating.length === 2 && seating[0] === 1;
    return { board: await mountBoard(this.stage, { ...about, flipped }), last: about.turns.length - 1 };
  }

  /** As the pace says, unless Skip is pressed. */
  wait(ms) {
    return Promise.race([this.pace.wait(ms), new Promise((wake) => (this.wake = wake))]);
  }

  async unfold({ replay }, { board, last }, number, from, welcome) {
    this.skipping = from === Infinity;
    for (let step = Math.min(from, last), leap = true; step <= last; step++, leap = false) {
      if (this.skipping) [step, leap] = [last, true];
      const frame = await api(`replays/${replay}/frame?step=${step}`);
      const news = leap ? [] : frame.events.filter(({ id }) => id >= frame.fresh);
      const detail = (part) => api(`replays/${replay}/detail?step=${step}&part=${part}`).catch(() => null);
      const pause = board.draw({ ...frame, news, leap, detail });
      const told = news.filter(({ type, cancelled }) => type !== "rule" && !cancelled && !board.quiet?.includes(type));
      const happenings = told.filter(({ type }) => type !== "decision");
      if (leap || told.length) redraw(this.story, (happenings.length ? happenings : told).slice(-TOLD).map(({ text }) => h("span", this.sentence(text))));
      this.place.textContent = `Game ${number + 1}${step ? `, turn ${frame.turn}` : ""}`;
      history.replaceState(null, "", `#${number}.${step}`);
      this.fit();
      if (welcome) {
        welcome();
        welcome = null;
        await this.wait(0);
      }
      this.element.dataset.state = "playing";
      if (!this.skipping) await this.wait(Math.max(pause, 700) * 1.4);
    }
  }

  /** A name keeps its own case. */
  sentence(text) {
    return this.about.names.some((name) => text.startsWith(name)) ? text : capital(text);
  }

  conclude({ seating, winner, winners, points, after, note, over, champion, replay }, number) {
    const { names, byPayoff } = this.about;
    const why = note && h("pre", note);
    this.drawScore(seating, after, winners);
    if (!over) {
      const taken = winner === null ? `Nobody takes game ${number + 1}` : `${names[winner]} takes game ${number + 1}`;
      const payoffs = byPayoff && h("p", seating.map((side) => `${names[side]} ${points[side]}`).join(", "));
      const alone = seating.length === 1;
      return this.announce("between", h("h2", alone ? `Game ${number + 1} is over` : taken), payoffs, why, !alone && h("p", "They now change seats."));
    }
    const order = [...names.keys()].sort((one, other) => (other === champion) - (one === champion));
    const score = names.length === 2 ? order.map((side) => after[side]).join(" to ") : order.map((side) => `${names[side]} ${after[side]}`).join(", ");
    const again = () => {
      location.hash = "0.0";
      location.reload();
    };
    this.announce(
      "over",
      h(".badge", icon("cup")),
      h("h2", champion === null ? "The title is shared" : `${names[champion]} wins the final`),
      h("p", `${score}, after ${count(winners.length, "game")}.`),
      why,
      h(".row", h("a.button", { href: `/replay/${replay}` }, icon("search"), "Review the last game"), button("", "again", "Watch it again", again)),
    );
  }
}

export default async function final(key) {
  const screen = new Final(key, await api(`finals/${key}`));
  await screen.open().catch((error) => screen.announce("failed", failure("The final has stopped", error.message), button("", "again", "Try again", () => location.reload())));
}
