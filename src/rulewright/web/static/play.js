// A game under way. The server holds it; this screen shows one seat's frames and sends that seat's choices.
import { answerCard, boardMaker, changedParameters, endingDetails, playsDifferently, seatNames, unmountBoard, verdict } from "./board.js";
import { ruleBook } from "./choice.js";
import { Hints } from "./hints.js";
import { capital, count, h, icon, redraw, seatColour, toast } from "./kit.js";
import { follow } from "./live.js";
import { explanation, Log } from "./log.js";
import { beat, Pace } from "./pace.js";
import { api, button, copyable, dialog, enter, failure, gamePath, guest, heading, main, site } from "./shell.js";

const LOOK_AGAIN_MS = 500;

class Table {
  constructor(path, about) {
    const query = new URLSearchParams(location.search);
    const asked = guest ? site.seat : Number(query.get("seat") ?? NaN);
    const seated = about.humans.includes(asked);
    Object.assign(this, { path, frame: null, board: null, runs: 0, busy: false });
    this.seat = seated ? asked : (about.humans[0] ?? null);
    /** Whether this window is for one seat alone, and is never handed over. */
    this.own = about.humans.length < 2 || (seated && (guest || query.has("own")));
    /** Whether no seat's view may be shown, since anyone may be looking. */
    this.curtained = !this.own && about.secretive && !seated;
    this.answer = answerCard();
    this.log = new Log(async ({ id }) => this.answer.show("Why it happened", explanation(await this.ask("causes", { event: id }))));
    this.pace = about.humans.length ? null : new Pace(false);
    this.hints = this.pace || guest ? null : new Hints(this);
    [this.status, this.changed, this.stage, this.banner, this.notice] = [h(".status", { role: "status" }), h(".row"), h(".stage"), h(".slot"), h(".slot")];
    this.element = h(
      ".table",
      h(".felt", h(".bar", this.status, h(".row", this.changed, this.hints?.button, this.pace?.speeds, this.pace?.toggle)), this.notice, this.banner, this.stage),
      h("aside", this.hints?.card, this.log.element, this.answer),
    );
  }

  async open(about) {
    heading(
      [[about.title, guest ? null : gamePath(about.game)], [about.players.join(" v ")]],
      site.shared && !this.pace && button(".quiet", "link", "Invite", () => this.invite()),
      button(".quiet", "book", "Rules", () => this.showRules()),
      !guest && button(".quiet", "flag", "Review", () => this.review()),
    );
    redraw(main, this.element);
    this.makeBoard = await boardMaker(about.game);
    this.begin(about);
    document.addEventListener("visibilitychange", () => document.hidden || this.catchUp());
    const elsewhere = () => guest || site.shared || (this.about.humans.length > 1 && !this.frame?.deciding);
    setInterval(() => this.frame?.going && elsewhere() && this.catchUp(), LOOK_AGAIN_MS);
    follow(about.game, () => this.renew());
  }

  begin(about) {
    this.about = { ...about, you: this.own ? this.seat : null };
    this.dismissed = false;
    redraw(this.changed, changedParameters(about));
    this.look();
  }

  /** The rules have changed, or the server is back. */
  async renew() {
    this.runs++;
    this.busy = true;
    this.hints?.clear();
    this.begin(await api(this.path));
  }

  ask(verb, more = {}) {
    return api(`${this.path}/${verb}`, { seat: this.seat, since: this.frame?.told ?? 0, ...more });
  }

  /** Shows the game anew, with nothing left of what was shown before. */
  look() {
    return this.run(() => this.ask("look", { since: 0 }), true);
  }

  /** Shows the frame that a request brings, and then lets the bots play until a human must decide. A later run ends it. */
  async run(request, anew = false) {
    const number = ++this.runs;
    const step = async (asking) => {
      const frame = await asking;
      if (anew && number === this.runs) this.wipe();
      anew = false;
      return number === this.runs && this.show(frame);
    };
    this.busy = true;
    try {
      let pause = await step(request());
      while (number === this.runs && this.frame.going && !this.frame.waiting.length && !this.frame.dropped) {
        await (this.pace ? this.pace.wait(pause) : beat(pause));
        if (number === this.runs) pause = await step(this.ask("advance", { at: this.frame.at }));
      }
      const { going, deciding, waiting } = this.frame;
      if (number === this.runs && going && !deciding && waiting.length && !this.own && !this.about.secretive) this.sit(waiting[0]);
    } catch (error) {
      if (number === this.runs) this.stopped(error);
    } finally {
      if (number === this.runs) this.busy = false;
    }
  }

  stopped(error) {
    if (error.status === 409 && this.frame) {
      toast(error.message);
      return this.run(() => this.ask("look"));
    }
    this.drawn = null;
    redraw(this.banner, h(".stack", failure("The game has stopped", error.message), h(".row", button("", "again", "Try again", () => this.look()))));
  }

  catchUp() {
    if (!this.busy) this.run(() => this.ask("look"));
  }

  sit(seat) {
    Object.assign(this, { seat, curtained: false });
    history.replaceState(null, "", `?seat=${seat}`);
    return this.about.secretive ? this.look() : this.run(() => this.ask("look"));
  }

  act(action) {
    const { going, deciding, at } = this.frame;
    if (!going) toast("The game is over.");
    else if (!deciding) toast("It is not your turn.");
    else if (this.acting) toast("Your last choice is still being played.");
    else {
      this.acting = true;
      this.board.chose?.(action);
      this.run(() => this.ask("act", { at, ...action }).finally(() => (this.acting = false)));
    }
  }

  wipe() {
    unmountBoard(this.stage);
    Object.assign(this, { board: null, drawn: null });
    this.log.show([]);
    this.answer.clear();
    this.hints?.clear();
  }

  /** Returns how long its animation takes. */
  show(frame) {
    const state = JSON.stringify([frame.at, frame.seat, frame.waiting, frame.going, frame.dropped]);
    const handOver = !this.own && this.about.secretive && !frame.deciding && frame.waiting.length > 0;
    const revealed = this.curtained && !frame.going;
    this.frame = frame;
    if (state === this.drawn) return 0;
    this.curtained = frame.going && (this.curtained || handOver);
    if (revealed && frame.events[0]?.id !== 0 && frame.told > 0) return void this.look();
    const pause = this.curtained ? this.drawCurtain() : this.drawBoard();
    this.drawn = state;
    this.drawStatus();
    this.drawNotice();
    this.hints?.ask();
    this.element.classList.toggle("curtained", this.curtained);
    Object.assign(this.element.dataset, { at: frame.at, state: !frame.going ? "over" : frame.deciding && !this.curtained ? "deciding" : "waiting" });
    return pause;
  }

  drawBoard() {
    const { frame } = this;
    const leap = !this.board;
    const news = leap ? [] : frame.events.filter(({ id }) => !this.log.events.has(id));
    this.board ??= this.makeBoard(this.stage, this.about, (action) => this.act(action));
    this.log.suit(this.board, frame.difference?.event);
    this.log.add(frame.events, frame.rolls);
    redraw(this.banner, !frame.going && this.result());
    if (!frame.going) this.banner.scrollIntoView({ block: "nearest" });
    const detail = (part) => this.ask("detail", { at: frame.at, part }).catch(() => null);
    return this.board.draw({ ...frame, detail, news, leap });
  }

  drawCurtain() {
    const [seat] = this.frame.waiting;
    this.wipe();
    history.replaceState(null, "", location.pathname);
    if (seat === undefined) return void redraw(this.banner);
    const name = capital(this.about.seats[seat]);
    const curtain = h(
      ".card.curtain",
      { style: { "--seat": seatColour(seat) } },
      h(".badge", icon("hidden")),
      h("h2", `${name} is next`),
      h("p", "This game has secrets. Hand the screen over, or give that seat a window of its own."),
      h(".row", button(".primary", null, `Show ${name}'s view`, () => this.sit(seat)), h("a.button", { href: `?seat=${seat}&own`, target: "_blank" }, "New window")),
    );
    redraw(this.banner, curtain).scrollIntoView({ block: "nearest" });
  }

  drawStatus() {
    const { going, deciding, waiting, seat, turn } = this.frame;
    const names = seatNames(this.about);
    const mine = deciding && !this.curtained;
    const theirs = waiting.length ? `Waiting for ${names[waiting[0]]}` : "Playing…";
    const doing = !going ? "Game over" : !mine ? theirs : this.own ? "Your move" : `${names[seat]} to move`;
    redraw(this.status, h("span.chip", `Turn ${turn}`), h("strong", { classes: { yours: mine } }, doing));
  }

  drawNotice() {
    const { difference, dropped, at } = this.frame;
    if (!(difference || dropped) || (this.dismissed && !dropped) || (this.curtained && !dropped)) return redraw(this.notice);
    const lines = [
      difference && !this.curtained && `Before: ${difference.before}\nNow:    ${difference.now}`,
      dropped > 0 && `The last ${count(dropped, "action")} can no longer be played. Undo the edit to have the game back, or play on from before.`,
    ];
    const playOn = () => {
      this.dismissed = true;
      redraw(this.notice);
      if (dropped && !this.frame.waiting.length) this.run(() => this.ask("advance", { at }));
    };
    redraw(this.notice, playsDifferently(lines.filter(Boolean).join("\n"), button("", "check", "Play on", playOn)));
  }

  result() {
    const { about } = this;
    const { end, failure: fault } = this.frame;
    const actions = guest
      ? h("small", "If the host plays again, the new game appears here.")
      : h(".row", button("", "search", "Review the game", () => this.review()), button(".primary", "again", "Play again", () => this.again()));
    if (fault) return h(".stack", failure("The game broke off", fault), actions);
    const won = end?.winners.length > 0 && (about.you === null || end.winners.includes(about.you));
    const words = h("div", h("h2", end ? verdict(end, about, about.you) : "Given up"), end && endingDetails(end, about, about.you));
    return h(".card.result", { classes: { won } }, h(".badge", icon(won ? "cup" : "flag")), words, actions);
  }

  async again() {
    const { key } = await api(`${this.path}/again`, {});
    location.assign(`/play/${key}${this.own && this.about.humans.length > 1 ? location.search : ""}`);
  }

  async showRules() {
    const { book } = await api(`${this.path}/rules`);
    dialog(this.about.title, h("p", this.about.summary), h(".rules", ruleBook(book))).classList.add("wide");
  }

  async invite() {
    const seat = ({ seat: number, link }) => {
      const name = capital(this.about.seats[number]);
      return h(".field", h(".split", h("b", name), h("a.button.quiet", { href: `?seat=${number}&own` }, `Play ${name} here`)), copyable(`${name}'s link`, link));
    };
    const links = await api(`${this.path}/links`);
    dialog("Invite", h("p", "Send each player the link for their seat. Whoever has it sees that seat's view and plays for it, and can do nothing else."), links.map(seat));
  }

  review() {
    const open = (give_up) => enter("replay", `${this.path}/reveal`, { give_up });
    if (!this.frame.going || this.pace) return open(false);
    const warning = h("p", "A review shows every secret, the dice included, so this game ends here. You can play on from any turn of it.");
    dialog("End the game?", warning, h(".row", button(".primary", "flag", "End and review", () => open(true))));
  }
}

export default async function play(key) {
  const path = `${guest ? "seats" : "plays"}/${key}`;
  const about = await api(path);
  await new Table(path, about).open(about);
}
