// A game under way. The server holds it; this screen shows one seat's frames and sends that seat's choices.
import { answerCard, changedParameters, mountBoard, verdict } from "./board.js";
import { ruleBook } from "./choice.js";
import { capital, count, h, icon, kbd, keys, redraw, seatColour, toast } from "./kit.js";
import { explanation, Log } from "./log.js";
import { beat, Pace } from "./pace.js";
import { api, button, dialog, enter, failure, gamePath, heading, main } from "./shell.js";

const LOOK_AGAIN_MS = 1000;

class Table {
  constructor(key, about) {
    Object.assign(this, { path: `plays/${key}`, about, busy: false, frame: null });
    const seat = Number(new URLSearchParams(location.search).get("seat"));
    this.seat = about.humans.includes(seat) ? seat : (about.humans[0] ?? null);
    this.answer = answerCard();
    this.log = new Log(async ({ id }) => this.answer.show("Why it happened", explanation(await this.ask("causes", { event: id }))));
    this.pace = about.humans.length ? null : new Pace(false);
    [this.status, this.stage, this.banner] = [h(".status", { role: "status" }), h(".stage"), h(".banner-slot")];
    this.hintButton = !this.pace && button("", "bulb", "Hint", () => this.setHinting(!this.hinting), { "aria-pressed": false });
    this.advice = h("section.card.answer.hints", { hidden: true, "aria-live": "polite" });
    this.hintButton && this.hintButton.append(kbd("H"));
    this.element = h(
      ".table",
      h(".felt", h(".bar", this.status, h(".row", changedParameters(about), this.hintButton, this.pace?.speeds, this.pace?.toggle)), this.banner, this.stage),
      h("aside", this.advice, this.log.element, this.answer),
    );
  }

  async open() {
    const { about } = this;
    heading(
      [[about.title, gamePath(about.game)], [about.players.join(" v ")]],
      button(".quiet", "book", "Rules", () => this.showRules()),
      button(".quiet", "flag", "Review", () => this.review()),
    );
    redraw(main, this.element);
    this.board = await mountBoard(this.stage, about, (action) => this.act(action));
    this.log.quiet = this.board.quiet ?? [];
    keys({ h: () => this.hintButton && this.hintButton.click() });
    document.addEventListener("visibilitychange", () => document.hidden || this.catchUp());
    if (about.humans.length > 1) setInterval(() => this.frame?.going && !this.frame.deciding && this.catchUp(), LOOK_AGAIN_MS);
    await this.run(() => this.ask("look"));
  }

  ask(verb, more = {}) {
    return api(`${this.path}/${verb}`, { seat: this.seat, since: this.frame?.told ?? 0, ...more });
  }

  /** Shows the frame that a request brings, and then lets the bots play until a human must decide. */
  async run(request) {
    this.busy = true;
    try {
      let pause = this.show(await request());
      while (this.frame.going && !this.frame.waiting.length) {
        await (this.pace ? this.pace.wait(pause) : beat(pause));
        pause = this.show(await this.ask("advance", { at: this.frame.at }));
      }
      const { going, deciding, waiting } = this.frame;
      if (going && !deciding && !this.about.secretive) return await this.sit(waiting[0]);
    } catch (error) {
      if (error.status === 409) {
        toast(error.message);
        return await this.run(() => this.ask("look"));
      }
      const retry = button("", "again", "Try again", () => this.run(() => this.ask("look")));
      redraw(this.banner, h(".stack", failure("The game has stopped", error.message), h(".row", retry)));
    } finally {
      this.busy = false;
    }
  }

  catchUp() {
    if (!this.busy) this.run(() => this.ask("look"));
  }

  sit(seat) {
    this.seat = seat;
    history.replaceState(null, "", `?seat=${seat}`);
    if (this.about.secretive) this.frame = null;
    redraw(this.advice);
    return this.run(() => this.ask("look"));
  }

  act(action) {
    if (!this.frame.going) toast("The game is over.");
    else if (!this.frame.deciding) toast("It is not your turn.");
    else if (this.busy) toast("Your last choice is still being played.");
    else this.run(() => this.ask("act", { at: this.frame.at, ...action }));
  }

  show(frame) {
    const previous = this.frame;
    const state = (each) => JSON.stringify([each.at, each.seat, each.waiting, each.going]);
    this.frame = frame;
    if (previous && state(previous) === state(frame) && this.drawn === this.banner.firstChild) return 0;
    if (previous) this.log.add(frame.events);
    else this.log.show(frame.events);
    if (!previous) this.answer.hidden = true;
    const detail = (part) => this.ask("detail", { at: frame.at, part }).catch(() => null);
    const pause = this.board.draw({ ...frame, detail, news: previous ? frame.events : [], leap: !previous });
    this.drawStatus();
    this.hint();
    this.element.dataset.at = frame.at;
    this.element.dataset.state = frame.deciding ? "deciding" : frame.going ? "waiting" : "over";
    return pause;
  }

  drawStatus() {
    const { frame, about } = this;
    const { names } = this.board;
    const alone = about.humans.length === 1;
    const handOver = frame.going && !frame.deciding && frame.waiting.length > 0 && about.secretive;
    const doing = !frame.going ? "Game over" : frame.deciding ? (alone ? "Your move" : `${names[frame.seat]} to move`) : handOver ? "Waiting" : "Playing…";
    redraw(this.status, h("span.chip", `Turn ${frame.turn}`), h("strong", { classes: { yours: frame.deciding } }, doing));
    if (this.hintButton) this.hintButton.disabled = !frame.going;
    this.element.classList.toggle("curtained", handOver);
    redraw(this.banner, handOver ? this.curtain(frame.waiting[0]) : !frame.going && this.result(alone ? frame.seat : null));
    this.drawn = this.banner.firstChild;
    if (this.drawn) this.banner.scrollIntoView({ block: "nearest" });
  }

  curtain(seat) {
    const name = capital(this.about.seats[seat]);
    return h(
      ".card.curtain",
      { style: { "--seat": seatColour(seat) } },
      h(".badge", icon("hidden")),
      h("h2", `${name} is next`),
      h("p", "This game has secrets. Hand the screen over, or give that seat a window of its own."),
      h(".row", button(".primary", null, `Show ${name}'s view`, () => this.sit(seat)), h("a.button", { href: `?seat=${seat}`, target: "_blank" }, "New window")),
    );
  }

  result(you) {
    const { end, failure: fault } = this.frame;
    const actions = h(
      ".row",
      button("", "search", "Review the game", () => this.review()),
      button(".primary", "again", "Play again", () => enter("play", `${this.path}/again`, {})),
    );
    if (fault) return h(".stack", failure("The game broke off", fault), actions);
    const won = end && end.winner !== null && (you === null || end.winner === you);
    const words = h("div", h("h2", end ? verdict(end, this.board.names, you) : "Given up"), end && h("p", `After ${count(end.turns, "turn")}.`));
    return h(".card.result", { classes: { won } }, h(".badge", icon(won ? "cup" : "flag")), words, actions);
  }

  /** Once asked for, hints come with every decision until they are turned off. */
  setHinting(on) {
    this.hintButton.ariaPressed = this.hinting = on;
    this.board.hint?.([]);
    this.hint();
  }

  async hint() {
    const { frame, advice: card } = this;
    card.hidden = !(this.hinting && frame.going);
    card.inert = !frame.deciding;
    if (card.hidden || !frame.deciding) return;
    const current = () => this.hinting && frame.at === this.frame?.at && frame.seat === this.frame.seat;
    const show = (...content) => current() && redraw(card, h("header", h("h2", "Hint")), h(".body", content));
    const working = () => show(h("p.working", "Working it out. The first hint may have to compile and solve the game."));
    const slow = setTimeout(working, card.firstChild ? 200 : 0);
    card.inert = true;
    const advice = await this.ask("hint", { at: frame.at }).catch((error) => error);
    clearTimeout(slow);
    if (!current()) return;
    card.inert = false;
    if (advice instanceof Error) return show(h("p", `No hint: ${advice.message}`));
    const row = ({ cells, text, worth }, place) =>
      h("button.advice", { onclick: () => this.act({ cells }) }, h("span", place === 0 && icon("star"), capital(text)), h("small", worth));
    show(advice.map(row));
    this.board.hint?.(advice);
  }

  async showRules() {
    const { rules } = await api(`${this.path}/rules`);
    dialog(this.about.title, h("p", this.about.summary), h(".rules", ruleBook(rules))).classList.add("wide");
  }

  review() {
    const open = (give_up) => enter("replay", `${this.path}/reveal`, { give_up });
    if (!this.frame.going || this.pace) return open(false);
    const warning = h("p", "A review shows every secret, the dice included, so this game ends here. You can play on from any turn of it.");
    dialog("End the game?", warning, h(".row", button(".primary", "flag", "End and review", () => open(true))));
  }
}

export default async function play(key) {
  await new Table(key, await api(`plays/${key}`)).open();
}
