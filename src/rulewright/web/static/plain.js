// The generic page, for a game with none of its own. Python has sorted its fields into parts, and has said which
// squares or cards, here called spots, each action is played with.
import { capital, h, icon, kbd, keys, redraw, seatColour, toast } from "./kit.js";
import { cardBack, diceTray, die, playingCard } from "./pieces.js";

const [MOST_KEYS, MOST_ON_THE_TABLE] = [9, 8];
const turned = (grid, turns) => (turns ? turned(grid[0].map((_, column) => grid.map((row) => row.at(-1 - column))), turns - 1) : grid);
const hasDice = (parts) => parts.some(({ kind, content }) => kind === "dice" || ((kind === "group" || kind === "list") && hasDice(content)));

class Plain {
  constructor(root, { game, summary, seats, names, act }) {
    Object.assign(this, { game, summary, seats, names, act, picked: [], tray: diceTray() });
    [this.players, this.fields, this.prompt, this.menu] = [h(".plain-seats"), h(".plain-fields"), h(".plain-prompt"), h(".plain-menu")];
    [this.own, this.piles] = [h(".plain-own"), h(".plain-fields")];
    redraw(root, this.players, this.fields, this.own, h(".plain-decision", h(".plain-turn", this.tray, this.prompt), this.menu), this.piles);
    keys({ ...Object.fromEntries(Array.from({ length: 10 }, (_, digit) => [digit, () => this.press(digit)])), escape: () => this.pick([]) });
  }

  get numeric() {
    return this.view.options.every(([, label]) => /^\d+$/.test(label));
  }

  press(digit) {
    const { options } = this.view;
    const chosen = this.numeric ? options.find(([, label]) => label === `${digit}`) : options[digit - 1];
    return chosen ? this.act({ option: chosen[0] }) : false;
  }

  /** The options whose path begins with these spots. */
  along(spots) {
    const { options, paths } = this.view;
    return options.filter(([option]) => paths[option] && spots.every((spot, place) => paths[option][place] === spot));
  }

  /** What a click on a spot would have picked: it goes on from those picked, or else starts anew. */
  reach(spot) {
    return [[...this.picked, spot], [spot]].find((spots) => this.along(spots).length);
  }

  pick(spots) {
    const found = this.along(spots);
    if (found.length === 1 && this.view.paths[found[0][0]].length === spots.length) return this.act({ option: found[0][0] });
    this.picked = `${spots}` === `${this.picked}` ? [] : spots;
    this.drawAll();
  }

  /** The attributes of a spot that can be clicked, or nothing. */
  spot(name) {
    const spots = this.reach(name);
    return spots && { "data-key": name, "aria-pressed": this.picked.includes(name), onclick: () => this.pick(spots) };
  }

  square(board, old, row, column, live) {
    const [text, name] = [board.rows[row][column], `square ${row} ${column}`];
    const colour = /^[a-z]{3,}$/.test(text) && CSS.supports("color", text) ? `color-mix(in srgb, ${text} 72%, #d8d4c8)` : seatColour(board.tones[text]);
    const piece = text && h("i.piece", { style: { "--seat": colour }, classes: { wordy: text.length > 2, dark: text === "black" } }, text);
    const classes = { changed: !!old && old.rows[row]?.[column] !== text };
    const own = live && this.spot(name);
    const alias = live && this.view.aliases[name];
    if (!own) return h("span.board-square", { classes, onclick: () => (alias ? this.pick([alias]) : this.refuse(live && name)) }, piece);
    const found = this.along(this.reach(name));
    const next = this.picked.length === 0 || this.reach(name).length > 1;
    const label = found.length === 1 ? found[0][1] : `${text} at row ${row + 1}, column ${column + 1}`;
    return h("button.board-square", { ...own, classes: { ...classes, open: next }, "aria-label": label, title: label }, piece);
  }

  /** Where the spot stands for an action, that is sent, so that the rules say why it is not allowed. */
  refuse(spot) {
    const { refusedAt, options, paths } = this.view;
    if (Object.hasOwn(refusedAt, spot)) this.act({ option: refusedAt[spot] });
    else if (options.length) toast(Object.keys(paths).length ? "That cannot be played now." : "Choose a move from the menu.");
  }

  /** Nothing tells which way up a field is meant, so the user can turn it, and that is remembered. */
  board({ name, content: board }, old) {
    const live = this.boards++ === 0;
    const store = `${this.game} ${name} turns`;
    const labelled = board.across.length + board.down.length > 0;
    const turns = labelled ? 0 : Number(localStorage.getItem(store));
    const rows = turned(board.rows.map((texts, row) => texts.map((_, column) => this.square(board, old, row, column, live))), turns);
    const label = (text) => h("small", text);
    const turn = () => {
      localStorage.setItem(store, (turns + 1) % 4);
      this.drawAll();
    };
    return h(
      ".board-frame",
      h(
        ".board",
        { role: "group", "aria-label": name, style: { "--columns": rows[0].length, "--rows": rows.length }, classes: { "with-rows": board.down.length } },
        board.above.map(label),
        rows.map((squares, row) => [board.down.length > 0 && label(board.down[row]), squares]),
        board.across.length > 0 && [board.down.length > 0 && label(""), board.across.map(label)],
      ),
      !labelled && h("button.quiet.square", { "aria-label": `Turn the ${name}`, title: "Turn it", "data-key": store, onclick: turn }, icon("again")),
    );
  }

  cards({ name, content: cards }, own) {
    const playable = own && (name.includes("hand") || !own.hasHand);
    const card = (each) => {
      const element = playingCard(each, playable && this.spot(`card ${each.text}`));
      if (playable && !element.matches("button")) element.addEventListener("click", () => this.refuse(`card ${each.text}`));
      return element;
    };
    return cards.length ? h(".hand", { classes: { playable: playable && this.along([]).length } }, cards.map(card)) : h("small", "none");
  }

  content(part, before, own) {
    const { kind, content } = part;
    const old = before?.kind === kind ? before.content : undefined;
    const changed = (was, now) => was !== undefined && was !== now;
    const count = ([label, text], place) => h("span.count", { classes: { blank: ["0", "none", "no"].includes(text), changed: changed(old?.[place]?.[1], text) } }, h("b", text), h("small", label));
    const inner = () => content.map((each, place) => this.fact(each, old?.[place], own));
    return {
      hidden: () => (content ? h(".hand", cardBack()) : h("span.value", { title: "Hidden from you" }, "?")),
      value: () => h("span.value", { classes: { changed: changed(old, content), wordy: content.length > 8 } }, content, changed(old, content) && h("small", `was ${old}`)),
      words: () => (content.length ? h(".row", content.map((word) => h("span.chip", word))) : h("small", "none")),
      dice: () => (content.length ? h(".dice", content.map((face) => die(face))) : h("small", "none")),
      cards: () => this.cards(part, own),
      counts: () => h(".counts", content.map(count)),
      board: () => this.board(part, old),
      picture: () => h("pre.picture", content),
      group: () => h(".facts", inner()),
      list: () => (content.length ? h(".items", inner()) : h("small", "none")),
    }[kind]();
  }

  fact(part, before, own) {
    return h(`.fact.of-${part.kind}`, part.name && h("h4", part.name), this.content(part, before, own));
  }

  drawMenu() {
    const { options, paths, refused, prompt } = this.view;
    const whole = this.picked.length ? this.along(this.picked).filter(([option]) => paths[option].length === this.picked.length) : [];
    const listed = whole.length ? whole : [...options.filter(([option]) => !paths[option]), ...refused];
    if (refused.length) listed.sort(([one], [other]) => one - other);
    const choice = ([option, label]) => {
      const place = options.findIndex(([each]) => each === option);
      return h("button.choice", { "data-key": option, classes: { refused: place < 0 }, onclick: () => this.act({ option }) }, h("span", capital(label)), !this.numeric && place >= 0 && place < MOST_KEYS && kbd(place + 1));
    };
    const [first] = Object.values(paths);
    const how = this.picked.length ? (whole.length < this.along(this.picked).length ? "Now click where it goes." : "Which way?") : first && `Click a ${first[0].startsWith("card") ? "raised card" : "marked square"}${listed.length ? ", or choose below" : ""}.`;
    redraw(this.prompt, prompt && h("h2", prompt), how && h("p", how), this.numeric && listed.length > 1 && h("p", this.summary));
    redraw(this.menu, listed.map(choice));
    this.menu.classList.toggle("long", listed.length > MOST_KEYS || this.numeric);
  }

  /** The viewer's hand lies next to the menu, and long piles below it. */
  drawAll() {
    const { view, old, seat, seats, names } = this;
    const ownOf = (parts) => ({ hasHand: parts.some(({ name, kind }) => kind === "cards" && name.includes("hand")) });
    const holds = (place) => place === seat && view.seats[place].some(({ kind }) => kind === "cards");
    const card = (name, place) => {
      const [parts, active] = [view.seats[place], view.deciders.includes(place)];
      return h(
        "section.card.seat",
        { style: { "--seat": seatColour(place) }, classes: { active, own: holds(place) } },
        h("header", h("h3", names[place]), names[place] !== capital(name) && h("small", name), active && h("span.chip", "to move")),
        h(".facts", parts.map((part, number) => this.fact(part, old?.seats[place][number], place === seat && ownOf(parts)))),
      );
    };
    const common = (part, number) => h("section.card", this.fact(part, old?.common[number], seats.length === 1 && ownOf(view.common)));
    const isPile = ({ kind, content }) => kind === "cards" && content.length > MOST_ON_THE_TABLE;
    this.boards = 0;
    const cards = seats.length > 1 || view.seats[0].length > 0 ? seats.map(card) : [];
    redraw(this.players, cards.filter((_, place) => !holds(place)));
    redraw(this.own, cards.filter((_, place) => holds(place)));
    redraw(this.fields, view.common.map((part, number) => !isPile(part) && common(part, number)));
    redraw(this.piles, view.common.map((part, number) => isPile(part) && common(part, number)));
    this.drawMenu();
  }

  draw({ view, leap, seat, dice }) {
    Object.assign(this, { view, seat, old: leap ? undefined : this.view, picked: [] });
    this.tray.show(dice, leap);
    this.tray.hidden = hasDice([...view.common, ...view.seats.flat()]);
    this.drawAll();
    return dice?.length ? 750 : 550;
  }
}

export default (root, table) => new Plain(root, table);
