// A final for the projector: the score, and each game as it unfolds. The address keeps the place through a reload.
import { mountBoard } from "./board.js";
import { capital, count, h, icon, kbd, keys, redraw, seatColour } from "./kit.js";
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
    const leave = h("a.button.quiet", { href: "/contest" }, icon("back"), "Standings");
    this.element = h(".final.paused", this.score, this.theatre, this.story, h("footer", leave, this.place, h(".row", this.pace.speeds, this.pace.toggle, full)));
    keys({ f: () => full.click() });
    new ResizeObserver(() => this.fit()).observe(this.theatre);
  }

  /** A board is laid out at its usual size, and then enlarged as far as the screen allows. */
  fit() {
    const { theatre, stage } = this;
    const room = Math.min(theatre.clientWidth / stage.offsetWidth, theatre.clientHeight / stage.offsetHeight);
    stage.style.setProperty("scale", Number.isFinite(room) ? room : 1);
  }

  drawScore(sides, winners) {
    const { names, seats, bestOf, title } = this.about;
    const wins = (side) => winners.filter((winner) => winner === side).length;
    const corner = (side, seat) => h(".finalist", { style: { "--seat": seatColour(seat) } }, h("div", h("h1", names[side]), h("small", `playing ${seats[seat]}`)), h("b", wins(side)));
    const mark = (_, number) => {
      const seat = sides.indexOf(winners[number]);
      const sign = number >= winners.length ? number + 1 : seat < 0 ? "=" : icon(seat ? "forward" : "back");
      return h("li", { style: seat < 0 ? {} : { "--seat": seatColour(seat) }, classes: { decided: number < winners.length } }, sign);
    };
    const games = Math.max(bestOf, winners.length);
    redraw(this.score, corner(sides[0], 0), h(".series", h("p", `${title} final, best of ${bestOf}`), games <= 15 && h("ol", Array.from({ length: games }, mark))), corner(sides[1], 1));
  }

  announce(kind, ...content) {
    this.element.dataset.state = kind;
    redraw(this.veil, h(".card", content));
  }

  game(number) {
    return api(`finals/${this.key}/game`, { number });
  }

  async open() {
    const { names, changed } = this.about;
    heading([[names.join(" v ")]]);
    redraw(main, this.element);
    let [number, step] = (location.hash.slice(1) || "0.0").split(".").map((part) => Number(part) || 0);
    this.drawScore([0, 1], []);
    this.announce("waiting", h("p.working", "The finalists are warming up"));
    let game = await this.game(number);
    for (let first = true; ; first = false, step = 0) {
      const next = game.over ? null : this.game(number + 1).catch((error) => error);
      const table = await this.mount(game);
      const welcome = () =>
        this.announce(
          "ready",
          h(".badge", icon("cup")),
          h("h2", names[0], h("i", " v "), names[1]),
          changed.map((name) => h("p", `${name}'s files have changed since the tournament.`)),
          h("button.primary.wide", { onclick: () => this.pace.pause(false) }, icon("play"), number || step ? "Go on" : "Begin", kbd("space")),
        );
      await this.unfold(game, table, number, step, first && welcome);
      this.conclude(game, number);
      if (game.over) return;
      await this.pace.wait(BETWEEN_GAMES_MS);
      [game, number] = [await next, number + 1];
      if (game instanceof Error) throw game;
    }
  }

  async mount({ replay, sides, winners }) {
    const about = await api(`replays/${replay}`);
    this.drawScore(sides, winners.slice(0, -1));
    return { board: await mountBoard(this.stage, about), last: about.turns.length - 1 };
  }

  async unfold({ replay }, { board, last }, number, from, welcome) {
    for (let step = Math.min(from, last), leap = true; step <= last; step++, leap = false) {
      const frame = await api(`replays/${replay}/frame?step=${step}`);
      const news = leap ? [] : frame.events.filter(({ id }) => id >= frame.fresh);
      const detail = (part) => api(`replays/${replay}/detail?step=${step}&part=${part}`).catch(() => null);
      const pause = board.draw({ ...frame, news, leap, detail });
      const told = news.filter(({ type, cancelled }) => type !== "rule" && !cancelled && !board.quiet?.includes(type));
      const happenings = told.filter(({ type }) => type !== "decision");
      if (leap || told.length) redraw(this.story, (happenings.length ? happenings : told).slice(-TOLD).map(({ text }) => h("span", capital(text))));
      this.place.textContent = `Game ${number + 1}${step ? `, turn ${frame.turn}` : ""}`;
      history.replaceState(null, "", `#${number}.${step}`);
      this.fit();
      if (leap && welcome) {
        welcome();
        await this.pace.wait(0);
      }
      this.element.dataset.state = "playing";
      await this.pace.wait(Math.max(pause, 700) * 1.4);
    }
  }

  conclude({ sides, winner, winners, note, over, champion, replay }, number) {
    const { names } = this.about;
    const result = winner === null ? `Game ${number + 1} is drawn` : `${names[winner]} takes game ${number + 1}`;
    const why = note && h("pre", note);
    this.drawScore(sides, winners);
    if (!over) return this.announce("between", h("h2", result), why, h("p", "They now change seats."));
    const wins = (side) => winners.filter((each) => each === side).length;
    this.announce(
      "over",
      h(".badge", icon("cup")),
      h("h2", champion === null ? "The title is shared" : `${names[champion]} wins the final`),
      h("p", `${wins(champion ?? 0)} to ${wins(1 - (champion ?? 0))}, after ${count(winners.length, "game")}.`),
      why,
      h("a.button", { href: `/replay/${replay}` }, icon("search"), "Review the last game"),
    );
  }
}

export default async function final(key) {
  const screen = new Final(key, await api(`finals/${key}`));
  await screen.open().catch((error) => screen.announce("failed", failure("The final has stopped", error.message), button("", "again", "Try again", () => location.reload())));
}
