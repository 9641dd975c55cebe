// The replay viewer: any step of a game, the causes of any event, and why a rule did not act.
import { answerCard, changedParameters, mountBoard, verdict } from "./board.js";
import { playerFields } from "./choice.js";
import { clamp, count, h, icon, keys, percent, redraw, toast } from "./kit.js";
import { explanation, Log } from "./log.js";
import { Pace } from "./pace.js";
import { api, button, dialog, enter, gamePath, heading, main, select } from "./shell.js";

const withCode = (text) => text.split("`").map((part, place) => (place % 2 ? h("code", part) : part));

class Viewer {
  constructor(key, about) {
    Object.assign(this, { path: `replays/${key}`, about, last: about.turns.length - 1, wanted: 0, frame: null, fetching: null });
    this.answer = answerCard();
    this.log = new Log((event) => this.explain(event));
    this.pace = new Pace(true, () => !this.pace.paused && this.wanted === this.last && this.go(0));
    [this.stage, this.place, this.status] = [h(".stage"), h("output"), h(".status")];
    this.turn = h("input", { type: "number", min: 1, placeholder: "every turn" });
    this.scrubber = h("input", { type: "range", min: 0, max: this.last, value: 0, "aria-label": "Step", oninput: () => this.seek(this.scrubber.valueAsNumber) });
  }

  async open() {
    const { about } = this;
    const jump = (picture, label, step) => button(".quiet.square", picture, label, () => void this.seek(step()), { title: label });
    const steps = { first: () => 0, back: () => this.wanted - 1, forward: () => this.wanted + 1, last: () => this.last };
    const transport = h(
      ".card.transport",
      h(".row", jump("first", "To the start", steps.first), jump("back", "Step back", steps.back), this.pace.toggle, jump("forward", "Step forward", steps.forward), jump("last", "To the end", steps.last)),
      this.scrubber,
      this.place,
      this.pace.speeds,
    );
    const changed = about.difference && h(".notice", h("strong", "Today's rules play this game differently"), h("pre", about.difference));
    heading(
      [[about.title, gamePath(about.game)], [`Replay: ${about.players.join(" v ")}`]],
      h("a.button.quiet", { href: `/api/${this.path}/file`, download: `${about.game}-${about.seed}.json` }, icon("download"), "Save"),
      button("", "branch", "Take over", () => this.takeOver()),
    );
    this.element = h(".table", h(".felt", changed, transport, this.stage, h(".bar", this.status, h(".row", changedParameters(about), h("span.chip", `seed ${about.seed}`))), this.asking()), h("aside", this.log.element, this.answer));
    redraw(main, this.element);
    this.board = await mountBoard(this.stage, about);
    this.log.quiet = this.board.quiet ?? [];
    const key = (step) => () => void this.seek(step());
    keys({ arrowleft: key(steps.back), arrowright: key(steps.forward), home: key(steps.first), end: key(steps.last) });
    await this.go(Number(location.hash.slice(1)) || 0);
    this.playOn();
  }

  async playOn() {
    for (;;) {
      await this.pace.wait(this.pause);
      await this.go(this.wanted + 1);
      if (this.wanted === this.last) this.pace.pause(true);
    }
  }

  seek(step) {
    if (!this.pace.paused) this.pace.pause(true);
    return this.go(step);
  }

  /** One request is under way at a time, and steps that the scrubber has already passed are skipped. */
  go(step) {
    this.scrubber.value = this.wanted = clamp(Math.round(step), 0, this.last);
    this.scrubber.style.setProperty("--share", percent(this.wanted / (this.last || 1), 2));
    const catchUp = async () => {
      while (this.frame?.step !== this.wanted) this.show(await api(`${this.path}/frame?step=${this.wanted}`));
    };
    return (this.fetching ??= catchUp()
      .catch((error) => {
        this.pace.pause(true);
        toast(error.message);
      })
      .finally(() => (this.fetching = null)));
  }

  show(frame) {
    const next = frame.step === this.frame?.step + 1;
    this.frame = frame;
    const detail = (part) => api(`${this.path}/detail?step=${frame.step}&part=${part}`).catch(() => null);
    this.pause = this.board.draw({ ...frame, detail, leap: !next, news: next ? frame.events.filter(({ id }) => id >= frame.fresh) : [] });
    this.log.show(frame.events, frame.fresh);
    this.place.textContent = frame.step ? `Turn ${frame.turn} of ${this.about.turns.at(-1)}` : "The start";
    const ending = frame.end && [h("strong.yours", verdict(frame.end, this.board.names)), h("small", `after ${count(frame.end.turns, "turn")}`)];
    redraw(this.status, ending ?? (frame.step === this.last && [h("strong", "The record stops here"), h("small", "before the game's end")]));
    this.turn.value = frame.turn || 1;
    this.element.dataset.step = frame.step;
    clearTimeout(this.noting);
    this.noting = setTimeout(() => history.replaceState(null, "", `#${frame.step}`), 150);
  }

  async explain({ id }) {
    this.answer.show("Why it happened", explanation(await api(`${this.path}/causes?event=${id}`)));
  }

  asking() {
    const rules = select("Rule", [["", "Choose a rule"], ...this.about.rules]);
    const reply = h(".reply", { "aria-live": "polite" });
    const ask = async () => {
      const [rule, turn] = [rules.value, Number(this.turn.value)];
      if (!rule) throw new Error("Choose a rule first.");
      const { sentence, summary, reasons, left_out: more } = await api(`${this.path}/why-not?rule=${encodeURIComponent(rule)}&turn=${turn}`);
      const list = reasons.length > 0 && h("ul.reasons", reasons.map((reason) => h("li", withCode(reason))), more > 0 && h("li", `And ${more} more.`));
      redraw(reply, sentence && h("blockquote", sentence), h("strong", summary), list).scrollIntoView({ block: "nearest" });
    };
    return h("section.card.asking", h("h2", "Why did a rule not act?"), rules, h("label.check", "in turn", this.turn), button("", "search", "Ask", ask), reply);
  }

  async takeOver() {
    const { about, frame } = this;
    if (frame.end) throw new Error("The game is over here. Step back to where you would have played differently.");
    this.pace.pause(true);
    const game = await api("game", { game: about.game });
    const known = (name) => [name, `${name}.py`].find((each) => Object.hasOwn(game.bots, each));
    const human = about.players.includes("human") ? null : 0;
    const players = about.players.map((name, seat) => (name === "human" || seat === human ? "human" : (known(name) ?? game.players.at(-1))));
    dialog(
      frame.step ? `Take over after turn ${frame.turn}` : "Take over from the start",
      h("p", "Play goes on from here as a new game, with the same dice. The replay stays as it is."),
      h(".fields", playerFields({ ...game, seats: about.seats }, players, true)),
      button(".primary.wide", "play", "Play from here", () => enter("play", `${this.path}/branch`, { step: frame.step, players })),
    );
  }
}

export default async function review(key) {
  await new Viewer(key, await api(`replays/${key}`)).open();
}
