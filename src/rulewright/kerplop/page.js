// A level: the row and its pieces, the chances on each square, and the four moves.
import { animate, float, h, icon, kbd, keys, redraw, sleep, still, toast } from "/static/kit.js";
import { CREAM, DARK, disc, GOLD, person, sprite, STEEL, WOOD } from "/static/sprites.js";

const MOVES = [
  { by: -2, name: "Jump left", key: "3", picture: "M11 6l-6 6 6 6M19 6l-6 6 6 6" },
  { by: -1, name: "Step left", key: "1", picture: "back" },
  { by: 1, name: "Step right", key: "2", picture: "forward" },
  { by: 2, name: "Jump right", key: "4", picture: "M5 6l6 6-6 6M13 6l6 6-6 6" },
];
const CHANCES = { lose: "skull", hit: "bolt", point: "star", clear: "flag" };
const NEWS = { hit: ["hit", "bad"], kill: ["killed", "bad"], "get point": ["+1 point", "good"], advance: ["through", "good"] };

const PLAYER = [["#d9534a", "M14 26L4 47h10z"], ...person(CREAM), ["#d9534a", "M12 25h16v4H12z"], [WOOD, "M11 38h18v3H11z"], ["#7a4a26", "M12 20c-3-13 15-15 16-5-5 1-9-1-11-2z"]];
const FIGURES = {
  Archer: [...person("#3f9464"), ["#57b97f", "M11 23c-3-9 1-14 4-19 8 3 13 6 13 11-6-2-11-2-12 8z"], [WOOD, "M30 16c11 9 11 27 0 36 7-10 7-26 0-36"], [STEEL, "M29.7 16h.7v36h-.7zM20 33.5h16v-2l4 2.6-4 2.6v-2H20z"]],
  Guard: [...person("#5876b8"), [STEEL, "M11.5 22v-5c0-11 17-11 17-1H17v6zM33 1l3.5 10h-7z"], ["#d9534a", "M13 9c0-6 8-7 10-1z"], [WOOD, "M32 11h2v44h-2z"], [STEEL, "M5 30l8-2 8 2c0 9-3 14-8 17-5-3-8-8-8-17"], ["#5876b8", "M12 31h2v12h-2zM8 34h10v2H8z"]],
  King: [...person("#8e5bd0"), ["#8e5bd0", "M11 30h18l4 25H7z"], [CREAM, "M18 26h4v29h-4zM10 25h20v5H10zM14 21c4 2 9 2 13 0-1 10-12 10-13 0"], [GOLD, "M12 14L10 2l6 5 4-7 4 7 6-5-2 12z"]],
  Door: [["#6d7389", "M1 56V22a19 19 0 0 1 38 0v34z"], [WOOD, "M6 56V22a14 14 0 0 1 28 0v34z"], ["#7a4a26", "M14.5 10h1v46h-1zM24.5 10h1v46h-1z"], [DARK, "M6 23h17v3H6zM6 45h17v3H6z"], [GOLD, disc(29, 36, 2.5)]],
  Room: [["#6d7389", "M2 56V10h36v46zM0 6h40v6H0z"], ["#090a10", "M7 56V14h26v42z"], ["#2a2140", "M7 56l7-9h12l7 9z"], ["#d9c2ff", "M12 28l6 2-5 2zM28 28l-6 2 5 2z"]],
  Window: [["#6d7389", "M6 30V14a14 14 0 0 1 28 0v16h2v3H4v-3z"], ["#35568f", "M9 29V14a11 11 0 0 1 22 0v15z"], [CREAM, "M25 8a4 4 0 1 0 4 6 4 4 0 0 1-4-6"], ["#6d7389", "M19 2h2v28h-2zM8 17h24v2H8z"]],
};

const figure = ({ name, symbol }) => (Object.hasOwn(FIGURES, name) ? sprite(FIGURES[name]) : h(".ker-badge", h("b", symbol)));

/** Only what is certain is 100, and only what is impossible is 0. */
const inHundred = (chance) => (chance === 1 ? 100 : Math.min(99, Math.max(1, Math.round(100 * chance))));
const possible = (danger) => Object.keys(CHANCES).filter((name) => danger?.[name] > 0);
const told = (danger, name) => `${name} ${danger.exact ? "" : "about "}${inHundred(danger[name])}%`;
const risks = (danger) => possible(danger).map((name) => told(danger, name)).join(", ") || (danger?.exact ? "safe" : "not known");

class Dungeon {
  quiet = ["rule", "interact", "move"];

  constructor(root, { act, setup }) {
    Object.assign(this, { act, menu: setup.menu, squares: [], tokens: [] });
    [this.top, this.row, this.moves, this.legend] = [h("header.ker-top"), h(".ker-row", { role: "group", "aria-label": "The row" }), h(".ker-moves"), h(".ker-legend")];
    this.player = h(".ker-token.ker-player", h("small", "you"), sprite(PLAYER));
    this.scroller = h(".ker-scroll", { tabindex: -1 }, this.row);
    const key = h("footer.ker-key", h("small", "Chance in 100, if you land there:"), Object.entries(CHANCES).map(([name, picture]) => h(`span.ker-${name}`, icon(picture), name)));
    redraw(root, h(".card.ker-level", this.top, this.scroller, key), this.moves, this.legend);
    const side = (by) => (event) => this.move(event.shiftKey ? 2 * by : by);
    const numbers = MOVES.map(({ by, key }) => [key, () => this.move(by)]);
    keys({ ...Object.fromEntries(numbers), arrowleft: side(-1), arrowright: side(1), arrowdown: () => this.move(-2), arrowup: () => this.move(2) });
  }

  move(by) {
    if (this.watching) return false;
    if (by in this.menu) this.act({ option: this.menu[by] });
    else if (!this.over) toast(by ? "That is too far: you move one or two squares." : "You must move.");
  }

  drawTop() {
    const { level, levels, points, points_to_advance: needed, hits, hits_to_die: most } = this.view;
    const pips = (kind, picture, filled, all, words) =>
      h(`.ker-pips.ker-${kind}`, all <= 8 && Array.from({ length: all }, (_, place) => h("i", { classes: { filled: place < filled } }, icon(picture))), h("span", words));
    redraw(this.top, h("h2", `Level ${level} `, h("small", `of ${levels}`)), pips("point", "star", points, needed, `${points} of ${needed} points`), pips("lose", "heart", most - hits, most, `${hits} of ${most} hits`));
  }

  drawSquares() {
    const { row, dangers, player, options, pieces } = this.view;
    const width = [...row].length;
    if (this.squares.length !== width) {
      this.squares = Array.from({ length: width }, (_, square) => h("button.ker-square", { tabindex: -1, onclick: () => this.move(square - this.view.player) }));
      this.row.style.setProperty("--width", width);
      redraw(this.row, this.squares, this.player);
    }
    this.squares.forEach((element, square) => {
      const danger = dangers[square];
      const reached = !this.watching && options.includes(square - player);
      const chance = (name) => h(`span.ker-${name}`, danger?.[name] > 0 && [icon(CHANCES[name]), `${danger.exact ? "" : "~"}${inHundred(danger[name])}`]);
      element.className = `ker-square ker-${possible(danger)[0] ?? "safe"}${reached ? " reached" : ""}`;
      element.ariaLabel = element.title = [square, ...pieces.filter((each) => each.square === square).map(({ name }) => name), square === player && "you", danger && risks(danger)].filter((part) => part || part === 0).join(": ");
      redraw(element, h(".ker-air", reached && kbd(MOVES.find(({ by }) => by === square - player).key)), h(".ker-floor", square), Object.keys(CHANCES).map(chance));
    });
  }

  drawTokens(leap) {
    const { pieces, player } = this.view;
    this.row.classList.toggle("leap", leap);
    for (const extra of this.tokens.splice(pieces.length)) extra.remove();
    const crowd = new Map();
    pieces.forEach((piece, number) => {
      const token = (this.tokens[number] ??= h(".ker-token"));
      const below = piece.interacts ? (crowd.get(piece.square) ?? 0) : 0;
      if (piece.interacts) crowd.set(piece.square, below + 1);
      if (!token.isConnected) this.row.append(token);
      token.hidden = piece.square === null;
      token.classList.toggle("scenery", !piece.interacts);
      token.classList.toggle("leftward", (piece.moves || piece.name === "King") && piece.square > player);
      token.style.setProperty("--square", piece.square);
      token.style.setProperty("--below", Math.min(below, 2));
      redraw(token, figure(piece));
    });
    this.player.style.setProperty("--square", player);
    const middle = this.squares[player].offsetLeft + this.squares[player].offsetWidth / 2;
    this.scroller.scrollTo({ left: middle - this.scroller.clientWidth / 2, behavior: leap || still() ? "instant" : "smooth" });
  }

  drawMoves() {
    const { advice } = this;
    const { options, dangers, player } = this.view;
    const choice = ({ by, name, key, picture }) => {
      const [danger, legal] = [dangers[player + by], options.includes(by)];
      const worth = advice.find(({ cells }) => cells[0] === this.menu[by])?.worth;
      const best = !!worth && advice[0].cells[0] === this.menu[by];
      const chips = possible(danger).map((kind) => h(`span.ker-${kind}`, icon(CHANCES[kind]), told(danger, kind)));
      return h(
        "button.ker-move",
        { "data-key": name, "aria-disabled": !legal, classes: { best }, onclick: () => this.move(by) },
        h("header", icon(picture), h("b", name), kbd(key)),
        h(".row", !legal ? h("small", "off the board") : chips.length ? chips : h("small", danger ? risks(danger) : "…")),
        worth && h("footer", icon(best ? "check" : "bulb"), worth),
      );
    };
    this.moves.hidden = this.watching || this.over;
    redraw(this.moves, MOVES.map(choice));
  }

  drawLegend() {
    const entry = ([name, kin]) => {
      const light = (on) => () => this.squares.forEach((element, square) => element.classList.toggle("lit", on && kin.some(({ affects }) => affects.includes(square))));
      const watch = { tabindex: 0, "data-key": name, onpointerenter: light(true), onpointerleave: light(false), onfocus: light(true), onblur: light(false) };
      return h(".card", watch, figure(kin[0]), h("div", h("b", name), h("p", kin[0].rule)));
    };
    redraw(this.legend, [...Map.groupBy(this.view.pieces, ({ name }) => name)].map(entry));
  }

  showNews(news, moved) {
    if (moved) this.player.classList.toggle("leftward", moved < 0);
    if (moved) animate(this.player.lastChild, { translate: ["0 0", `0 ${-14 * Math.abs(moved)}%`, "0 0"] }, { duration: 260, easing: "ease-out" });
    const words = news.filter(({ type, cancelled }) => Object.hasOwn(NEWS, type) && !cancelled).map(({ type }) => NEWS[type]);
    words.forEach(([word, kind], place) => float(this.player, word, kind, 200 + 380 * place));
    if (words.some(([, kind]) => kind === "bad")) animate(this.scroller, { translate: ["0", "-5px", "4px", "0"] }, { duration: 240, delay: 200 });
    return 550 + 380 * words.length;
  }

  hint(advice) {
    this.advice = advice;
    this.drawMoves();
  }

  /** The old figures stay for a moment, so that they do not flicker while the new ones are on their way. */
  async drawDangers(detail, leap) {
    const { view } = this;
    const show = () => view === this.view && (this.drawSquares(), this.drawMoves());
    const late = setTimeout(show, 150);
    if (leap) await sleep(40);
    for (let part = 0, more = true; more && view === this.view; part++) {
      const found = await detail(part);
      if (!found) return;
      for (const danger of found.dangers) view.dangers[danger.square] = danger;
      found.affects.forEach((squares, number) => view.pieces[number].affects.push(...squares));
      more = found.more;
      clearTimeout(late);
      show();
    }
  }

  draw({ view, seat, end, news, leap, detail }) {
    const sameLevel = !leap && this.view?.level === view.level;
    const moved = sameLevel ? view.player - this.view.player : 0;
    Object.assign(this, { view, watching: seat === null, over: !!end, advice: [] });
    this.drawTop();
    if (!sameLevel || end) this.drawSquares();
    if (!sameLevel || end) this.drawMoves();
    if (!end) this.drawDangers(detail, leap);
    this.drawTokens(!sameLevel);
    this.drawLegend();
    this.player.classList.toggle("fallen", end?.outcome === "lost");
    if (!sameLevel && !leap) animate(this.row, { opacity: [0, 1] }, { duration: 500 });
    return this.showNews(news, moved);
  }
}

export default (root, table) => new Dungeon(root, table);
