// The replay viewer: any step of a game, the causes of any event, and why a rule did not act.
import { answerCard, boardMaker, changedParameters, endingDetails, playsDifferently, verdict } from "./board.js";
import { playerFields } from "./choice.js";
import { clamp, h, icon, keys, redraw, toast } from "./kit.js";
import { follow } from "./live.js";
import { explanation, Log } from "./log.js";
import { Pace } from "./pace.js";
import { api, button, dialog, enter, gamePath, heading, main, select } from "./shell.js";
import { Timeline } from "./timeline.js";

const withCode = (text) => text.split("`").map((part, place) => (place % 2 ? h("code", part) : part));

class Viewer {
  constructor(key) {
    Object.assign(this, { path: `replays/${key}`, wanted: 0, frame: null, fetching: null });
    this.answer = answerCard();
    this.log = new Log((event) => this.explain(event), (words) => api(`${this.path}/search?words=${encodeURIComponent(words)}`));
    this.pace = new Pace(true, () => !this.pace.paused && this.wanted === this.last && this.go(0));
    this.timeline = new Timeline(this.path, (step) => this.seek(step));
    [this.stage, this.place, this.status, this.facts, this.notice] = [h(".stage"), h("output"), h(".status"), h(".row"), h(".slot")];
    [this.rules, this.reply] = [select("Rule", []), h(".reply", { "aria-live": "polite" })];
    this.turn = h("input", { type: "number", min: 1, placeholder: "every turn", oninput: () => (this.turnTyped = true) });
  }

  async open() {
    const about = await api(this.path);
    const jump = (picture, label, step) => h("button.quiet.square", { onclick: () => this.seek(step()), title: label, "aria-label": label, "data-repeats": true }, icon(picture));
    const steps = { first: () => 0, back: () => this.wanted - 1, forward: () => this.wanted + 1, last: () => this.last };
    const transport = h(
      ".card.transport",
      h(".row", jump("first", "To the start", steps.first), jump("back", "Step back", steps.back), this.pace.toggle, jump("forward", "Step forward", steps.forward), jump("last", "To the end", steps.last)),
      this.timeline.element,
      this.place,
      this.pace.speeds,
    );
    heading(
      [[about.title, gamePath(about.game)], [`Replay: ${about.players.join(" v ")}`]],
      h("a.button.quiet", { href: `/api/${this.path}/file`, download: `${about.game}-${about.seed}.json` }, icon("download"), "Save"),
      button("", "branch", "Take over", () => this.takeOver()),
    );
    const asking = h("section.card.asking", h("h2", "Why did a rule not act?"), this.rules, h("label.check", "in turn", this.turn), button("", "search", "Ask", () => this.ask()), this.reply);
    const felt = h(".felt", about.place !== "this game" && h("p.caption", about.place), this.notice, transport, this.stage, h(".bar", this.status, this.facts), this.timeline.chances.element, asking);
    this.element = h(".table", felt, h("aside", this.log.element, this.answer));
    redraw(main, this.element);
    this.makeBoard = await boardMaker(about.game);
    const key = (step) => () => void this.seek(step());
    keys({ arrowleft: key(steps.back), arrowright: key(steps.forward), home: key(steps.first), end: key(steps.last) }, { repeats: true });
    await this.begin(about, Number(location.hash.slice(1)) || 0);
    follow(about.game, () => this.renew());
    this.playOn();
  }

  async begin(about, step) {
    const { difference, differing, note } = about;
    await this.fetching;
    Object.assign(this, { about, last: about.turns.length - 1, frame: null, board: this.makeBoard(this.stage, about) });
    this.log.suit(this.board, differing?.event);
    this.timeline.lay(about);
    const stopped = note && h(".notice.bad", h("strong", "This game stopped short"), h("pre", note));
    redraw(this.notice, stopped, difference && playsDifferently(difference, differing && button("", "forward", "Go there", () => this.seek(differing.step))));
    redraw(this.facts, changedParameters(about), h("span.chip", `seed ${about.seed}`));
    this.rules.replaceWith((this.rules = select("Rule", [["", "Choose a rule"], ...about.rules], this.rules.value)));
    await this.go(step);
    if (this.log.searching) this.log.box.apply();
  }

  async renew() {
    this.pace.pause(true);
    this.answer.clear();
    this.timeline.chances.clear();
    redraw(this.reply);
    const about = await api(this.path);
    await this.begin(about, about.differing?.step ?? this.wanted);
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
    this.timeline.point((this.wanted = clamp(Math.round(step), 0, this.last)));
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
    this.log.show(frame.events, frame.rolls, frame.fresh);
    this.place.textContent = frame.step ? `Turn ${frame.turn} of ${this.about.turns.at(-1)}` : "The start";
    const ending = frame.end && [h("strong.yours", verdict(frame.end, this.about)), endingDetails(frame.end, this.about)];
    redraw(this.status, ending ?? (frame.step === this.last && [h("strong", "The record stops here"), h("small", "before the game's end")]));
    if (!this.turnTyped) this.turn.value = frame.turn || 1;
    this.element.dataset.step = frame.step;
    clearTimeout(this.noting);
    this.noting = setTimeout(() => history.replaceState(null, "", `#${frame.step}`), 150);
  }

  /** An event that a search has found may lie in any step. */
  async explain({ id, step }) {
    if (step !== undefined) this.seek(step);
    this.answer.show("Why it happened", explanation(await api(`${this.path}/causes?event=${id}`)));
  }

  async ask() {
    const [rule, turn] = [this.rules.value, Number(this.turn.value)];
    if (!rule) throw new Error("Choose a rule first.");
    if (!this.turn.validity.valid) throw new Error("The turn must be a whole number from 1 up, or empty for every turn.");
    const { sentence, summary, reasons, left_out: more } = await api(`${this.path}/why-not?rule=${encodeURIComponent(rule)}&turn=${turn}`);
    const list = reasons.length > 0 && h("ul.reasons", reasons.map((reason) => h("li", withCode(reason))), more > 0 && h("li", `And ${more} more.`));
    redraw(this.reply, sentence && h("blockquote", sentence), h("strong", summary), list).scrollIntoView({ block: "nearest" });
  }

  async takeOver() {
    const { about, frame } = this;
    if (frame.end) throw new Error("The game is over here. Step back to where you would have played differently.");
    this.pace.pause(true);
    const game = await api("game", { game: about.game });
    const known = (name) => [name, `${name}.py`, `${name}.player`].find((each) => Object.hasOwn(game.bots, each));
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

export default (key) => new Viewer(key).open();
