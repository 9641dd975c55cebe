// An encounter: the map, the acting character's cards, and everyone's sheet.
import { animate, capital, clamp, float, h, icon, kbd, keys, meter, percent, redraw, still, svg, toast } from "/static/kit.js";
import { CREAM, DARK, disc, GOLD, person, SKIN, sprite, STEEL, WOOD } from "/static/sprites.js";

const [WALK_X, WALK_Y, TARGET, SECOND, AIM_X, AIM_Y] = [0, 1, 3, 4, 5, 6];
const COLOURS = { red: "var(--seat-0)", blue: "var(--seat-1)", green: "var(--seat-2)", yellow: "var(--seat-4)" };
const POOLS = { mana: "#8f9dff", rage: "#ff9f45", seconds: "#5fdde0" };
const ROLES = {
  berserker: "M12 3v18M12 7c-2 0-4-1-5.5-3C3 7 3 11 6.5 14 8 12 10 11 12 11c2 0 4 1 5.5 3 3.5-3 3.5-7 0-10C16 6 14 7 12 7",
  mage: "M3 19.5c5 1.5 13 1.5 18 0L16.5 17 14 8l3-3-6-1.5L7.5 17zM8.2 14.5c2.5 1 5 1 7.5 0",
  warp: "M6 3h12M6 21h12M7.5 3c0 6 4.5 6 4.5 9s-4.5 3-4.5 9M16.5 3c0 6-4.5 6-4.5 9s4.5 3 4.5 9",
  purger: "M12 3l8 3c0 8-2.5 12.5-8 15-5.5-2.5-8-7-8-15zM12 7.5v9M8.5 11h7",
  warlock: "M15 3.5A9 9 0 1 0 20.5 15 7.5 7.5 0 0 1 15 3.5M19.5 6v4M17.5 8h4",
  psion: "M2.5 13c5-8 14-8 19 0-5 8-14 8-19 0M9.5 13a2.5 2.5 0 1 0 5 0 2.5 2.5 0 1 0-5 0M12 2v2M5.5 4l1 1.8M18.5 4l-1 1.8",
  zombie: "skull",
};
const TEAM = "var(--seat)";
const SHADED = "color-mix(in srgb, var(--seat) 55%, #1c1f2b)";
const ROBE = [TEAM, "M11 38h18l3 17H8z"];
const FIGURES = {
  berserker: [...person(TEAM), [WOOD, "M10 39h20v4H10zM32 12h2.5v42H32z"], ["#8a5a36", "M9 31q0-7 7-7h8q7 0 7 7z"], ["#d9772f", "M13.5 21c4 1.5 9 1.5 14 0 0 15-14 15-14 0"], [CREAM, "M14 14C6 13 5 7 7 2c1 5 4 7 9 7zM26 14c7-1 8-7 6-12-1 5-3 7-8 7z"], [STEEL, "M12 16c0-11 16-11 16 0zM34 18l7-5c4 5 4 13 0 18l-7-5z"], [SKIN, disc(33, 36, 2.6)]],
  mage: [...person(TEAM), ROBE, [GOLD, "M11 37h18v2.5H11z"], [CREAM, "M12.5 15h4c0 6 0 10-5 13z"], [SHADED, "M6 16l7-4 4-11-5-2 10-2 6 15 6 4z"], [GOLD, "M13.6 10h13.6l.8 2.5H13z"], [WOOD, "M34 22h2v33h-2z"], ["#ffe36b55", disc(35, 19, 6.5)], ["#ffe36b", disc(35, 19, 3.5)], [SKIN, disc(34, 36, 2.4)]],
  warp: [["#5fdde0", "M15 25L0 21l4 5-5 6 16-3z"], ...person(TEAM), ["#e9edf7", "M12 20l-4-7 4-1-1-6 6 2 4-5 2 5 6 0-1 7H16z"], [DARK, "M12.5 16h15.5v4.5H12.5zM10.5 39h19v3h-19z"], ["#5fdde0", `M12 25h16v4H12z${disc(20, 18, 2.2)}${disc(25.5, 18, 2.2)}`], [STEEL, "M31 35l7-12 3-2-1 4-7 11z"], [GOLD, "M28.5 32.5l7 4-1 1.8-7-4z"], [SKIN, disc(30.5, 37.5, 2.4)]],
  purger: [[SHADED, "M14 26L5 52h11z"], ...person(TEAM), [STEEL, `M12 25V16c0-10 16-10 16 0v9z${disc(34, 17, 4.5)}`], [DARK, "M18 16h10v2.5h-4V24h-2.5v-5.5H18z"], [TEAM, "M11 12C7 4 16-1 23 8c-4 0-8 1-12 4"], [WOOD, "M33 21h2v22h-2z"], [CREAM, "M6 30l9-2 9 2c0 10-4 16-9 19-5-3-9-9-9-19"], [GOLD, `M13.5 31h3v14h-3zM9.5 34h11v3h-11z${disc(33.5, 37, 2.6)}`]],
  warlock: [...person(TEAM), [TEAM, "M11 38h18l3 17-5-3-4 3-4-3-4 3-4-3-4 3z"], [SHADED, "M9 32c1-9-1-18 4-29 10 3 17 9 16 21l2 8-11 4z"], ["#0b0c12", "M17 25c-2-13 11-16 12-1z"], ["#9dff8a", "M19.5 18l3 1v1.5h-3zM27.5 18l-3 1v1.5h3zM35 34c-7-1-4-8-2-9l1 2 2-8c6 7 6 14-1 15"], [CREAM, disc(34, 37, 2.4)]],
  psion: [["#d9a8ff38", disc(20, 16, 13)], ...person(TEAM, "#b9835c"), ROBE, [CREAM, "M13 25h14l-7 9zM19 32h2l1 23h-4z"], [GOLD, "M13 13h14v2H13z"], ["#e6c2ff", `M22 10l2.5 3.5L22 17l-2.5-3.5z${disc(4, 22, 2.2)}${disc(36, 18, 2.6)}${disc(34, 33, 1.8)}`]],
  zombie: [...person(SHADED, "#93b87a"), ["#93b87a", "M22 29h16v4H22zM26 35h10v3.5H26z"], [DARK, "M20 22h6v1.2h-6zM10 47l3-4 3 4zM22 47l3-5 3 5z"], ["#ffe36b", "M24 17h2v3h-2z"]],
};
const STRANGER = [...person(TEAM), [WOOD, "M10.5 39h19v3h-19zM12 20c-3-13 15-15 16-5-5 1-9-1-11-2z"]];
const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };

const portrait = ({ role }) => (Object.hasOwn(ROLES, role) ? icon(ROLES[role]) : h("b", role.slice(0, 2).toUpperCase()));
const poolColour = (name) => (Object.hasOwn(POOLS, name) ? POOLS[name] : "#c79dff");
const apart = (one, other) => Math.abs(one[0] - other[0]) + Math.abs(one[1] - other[1]);
const at = (square, x, y) => square?.[0] === x && square[1] === y;

class Encounter {
  quiet = ["decision", "rule", "start encounter", "end encounter", "end turn", "attack", "hit"];

  constructor(root, { setup, seats, names, act }) {
    Object.assign(this, { setup, seats, names, act, tokens: [], card: null, first: null, cursor: null, inspected: null });
    const [width, height] = [setup.floor[0].length, setup.floor.length];
    this.cells = setup.floor.map((row, y) => row.map((floor, x) => this.cell(x, y, floor)));
    this.beams = svg("svg.chr-beams", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true });
    this.map = h(".chr-map", { style: { "--columns": width, "--rows": height }, role: "group", "aria-label": "Map" }, this.cells, this.beams);
    [this.prompt, this.hand, this.roster, this.sheet] = [h(".chr-prompt", { "aria-live": "polite" }), h(".chr-hand"), h(".chr-roster"), h(".chr-sheet")];
    redraw(root, h(".chr-field", h(".card.chr-ground", h(".chr-scroll", this.map), this.prompt), h(".chr-side", h(".card", this.roster, this.sheet))), this.hand);
    const numbers = Array.from({ length: 9 }, (_, place) => [place + 1, () => this.pick(place)]);
    const arrows = Object.entries(ARROWS).map(([key, step]) => [key, () => this.moveCursor(step)]);
    keys({ ...Object.fromEntries([...numbers, ...arrows]), e: () => this.view.cards && act({ cells: this.setup.endTurn }), escape: () => this.pick(null) });
  }

  cell(x, y, floor) {
    const classes = { wall: !floor, [`stone-${((x * 7 + y * 13 + x * y) % 11) % 4}`]: floor };
    return h("button.chr-cell", { classes, tabindex: -1, "data-square": `${x},${y}`, onclick: () => this.choose(x, y), onfocus: () => (this.cursor = [x, y]) });
  }

  get actor() {
    return this.view.characters[this.view.actor];
  }

  standing(x, y) {
    return this.view.characters.findIndex((each) => each.alive && at(each.square, x, y));
  }

  moveCursor([across, down]) {
    if (!this.view.cards) return false;
    const [x, y] = this.cursor ?? this.actor.square;
    this.cells[clamp(y + down, 0, this.cells.length - 1)][clamp(x + across, 0, this.cells[0].length - 1)].focus();
  }

  /** The legal actions that a click on a square would mean, with the card and the first target chosen so far. */
  meant(x, y) {
    const { card, first } = this;
    const who = this.standing(x, y);
    if (!card) return (this.view.walks ?? []).filter((action) => action[WALK_X] === x && action[WALK_Y] === y);
    if (card.targets === "square") return card.actions.filter((action) => action[AIM_X] === x && action[AIM_Y] === y);
    if (who < 0) return [];
    if (first === null) return card.actions.filter((action) => action[TARGET] === who);
    return card.actions.filter((action) => action[TARGET] === first && action[SECOND] === (who === first ? -1 : who));
  }

  choose(x, y) {
    const [actions, who] = [this.meant(x, y), this.standing(x, y)];
    if (actions.length === 1) return this.act({ cells: actions[0] });
    if (actions.length) this.first = who;
    else if (this.card) toast(this.objection(x, y));
    else if (who >= 0) this.inspected = this.inspected === who ? null : who;
    else if (this.view.cards) toast(this.view.walks.length ? `${this.actor.name} cannot walk there.` : `${this.actor.name} cannot walk now.`);
    this.drawChoices();
  }

  objection(x, y) {
    const { name, reach } = this.card;
    const distance = apart(this.actor.square, [x, y]);
    if (this.first !== null) return "That cannot be the second target.";
    return distance > reach ? `That is ${distance} away, and ${name} reaches ${reach}.` : `${name} cannot be used there.`;
  }

  pick(place) {
    const card = this.view.cards?.[place] ?? null;
    if (!card && place !== null) return false;
    if (card?.refusal) return toast(`${card.name}: ${card.refusal}.`);
    if (card && card === this.card && card.targets === "self" && card.actions.length) return this.act({ cells: card.actions[0] });
    [this.card, this.first] = [card === this.card ? null : card, null];
    this.drawChoices();
    if (this.card) this.map.querySelector(".aim")?.focus({ preventScroll: true });
  }

  drawChoices() {
    const { card, view } = this;
    const marked = new Set((card?.actions ?? view.walks ?? []).map((action) => `${action[card ? AIM_X : WALK_X]},${action[card ? AIM_Y : WALK_Y]}`));
    this.cells.flat().forEach((cell) => {
      const [x, y] = cell.dataset.square.split(",").map(Number);
      const who = this.standing(x, y);
      const legal = who >= 0 ? this.meant(x, y).length > 0 : marked.has(cell.dataset.square);
      const chance = legal && card && this.first === null && card.chances[who];
      cell.classList.toggle("walk", legal && !card);
      cell.classList.toggle("aim", legal && !!card);
      cell.classList.toggle("range", !!card && this.setup.floor[y][x] && apart(this.actor.square, [x, y]) <= card.reach);
      cell.tabIndex = at(this.cursor ?? this.actor?.square, x, y) ? 0 : -1;
      cell.ariaLabel = [`${x}, ${y}`, view.characters[who]?.name, !this.setup.floor[y][x] && "wall", legal && (card ? "target" : "in reach")].filter(Boolean).join(": ");
      redraw(cell, chance ? h("span.chr-chance", `${chance}%`) : who === this.first && h("span.chr-chance", "first"));
    });
    this.drawHand();
    this.drawRoster();
  }

  advice() {
    const { card, view, actor } = this;
    if (!view.cards) return actor ? `${actor.name} is acting for ${this.seats[actor.team]}.` : "The encounter is over.";
    if (!card) return view.walks.length ? `${actor.name}: walk to a dotted square, or pick a card.` : `${actor.name}: pick a card, or end the turn.`;
    if (this.first !== null) return `Choose a second target, or ${view.characters[this.first].name} again for none.`;
    if (!card.actions.length) return `${card.name} has no target within the striped squares. Put it back to walk.`;
    return card.targets === "self" ? `Pick ${card.name} again to use it.` : `${card.name}: choose a ringed ${card.targets === "square" ? "square" : "target"}.`;
  }

  drawHand() {
    const { cards, round } = this.view;
    const end = cards && h("button.primary", { "data-key": "end", onclick: () => this.act({ cells: this.setup.endTurn }) }, "End turn", kbd("E"));
    redraw(this.prompt, h("span.chip", `Round ${round}`), h("p", this.advice()), end);
    const face = (card, place) => {
      const reached = card.actions.map((action) => card.chances[action[TARGET]]).filter(Boolean);
      const chances = reached.length ? reached : Object.values(card.chances);
      const [least, most] = [Math.min(...chances), Math.max(...chances)];
      const text = this.setup.words[card.name];
      return h(
        "button.chr-card",
        { "data-key": card.name, "aria-pressed": card === this.card, title: text, classes: { refused: card.refusal, ready: card.actions.length }, onclick: () => this.pick(place) },
        h("header", h("b", card.name), place < 9 && kbd(place + 1)),
        h(".row", h("span.chip", card.cost), h("span.chip", card.reach ? `range ${card.reach}` : "self"), chances.length > 0 && h("span.chip", `${least === most ? least : `${least}–${most}`}% hit`)),
        h("p", text),
        h("footer", card.actions.length > 0 && icon("check"), capital(card.refusal) || (card.actions.length ? "Ready" : "No target in range")),
      );
    };
    if (cards) redraw(this.hand, cards.map(face));
    this.hand.classList.toggle("resting", !cards);
    this.hand.inert = !cards;
    this.hand.hidden = !this.actor || !this.hand.children.length;
  }

  colour(team) {
    return { "--seat": COLOURS[this.setup.colours[team]] };
  }

  drawRoster() {
    const { characters, actor } = this.view;
    const gauge = (name, colour, value, most) => h(".chr-gauge", meter(name, colour).show(value, most), h("span", name === "health" ? `${value}/${most}` : `${value} ${name}`));
    const status = ({ name, turns }) => h("span.chr-status", { title: this.setup.words[name] }, name, turns > 0 && ` ${turns}`);
    const onclick = (number) => () => {
      this.inspected = this.inspected === number ? null : number;
      this.drawRoster();
    };
    const row = ([number, each]) =>
      h(
        "button.chr-member",
        { "data-key": number, "aria-pressed": number === this.inspected, classes: { acting: number === actor, dead: !each.alive }, onclick: onclick(number) },
        h(`.chr-face.team-${each.team}`, each.alive ? portrait(each) : icon("close")),
        h(
          "div",
          h("header", h("b", each.name), h("small", !each.alive ? "fallen" : each.square ? each.role : `${each.role}, unseen`), each.alive && each.ai && status({ name: "AI" }), each.statuses.map(status)),
          each.alive && h(".chr-gauges", gauge("health", "var(--good)", each.health, each.most), each.pools.map(([name, value, most]) => gauge(name, poolColour(name), value, most))),
        ),
      );
    const team = (seat, place) =>
      h(
        "section",
        { style: this.colour(place) },
        h("h3", seat, this.names[place] !== capital(seat) && h("small", this.names[place])),
        [...characters.entries()].filter(([, each]) => each.team === place).map(row),
      );
    redraw(this.roster, this.seats.map(team));
    this.drawSheet();
  }

  async drawSheet() {
    const { view, inspected } = this;
    const character = view.characters[inspected];
    const more = character && (await this.detail(inspected));
    if (view !== this.view || inspected !== this.inspected || more === null) return;
    this.sheet.hidden = !more;
    if (!more) return;
    const { words, stats } = this.setup;
    const told = [...new Set([...character.statuses.map(({ name }) => name), ...more.abilities])];
    const onclick = () => {
      this.inspected = null;
      this.drawRoster();
    };
    redraw(
      this.sheet,
      h("header.split", h("h2", character.name), h("button.quiet.square", { "aria-label": "Close", onclick }, icon("close"))),
      h("p", `${capital(character.role)} for ${this.seats[character.team]}, with ${more.weapon}.`),
      h("dl", stats.map((name, place) => h("div", h("dt", name), h("dd", more.stats[place])))),
      told.map((name) => h("p", h("b", `${name}. `), words[name])),
    );
  }

  /** Each looks toward its nearest foe. */
  facesLeft({ square, team }) {
    const foes = this.view.characters.filter((each) => square && each.alive && each.square && each.team !== team);
    return foes.sort((one, other) => apart(square, one.square) - apart(square, other.square))[0]?.square[0] < square?.[0];
  }

  drawTokens(leap) {
    const { characters, actor } = this.view;
    for (const extra of this.tokens.splice(characters.length)) extra.remove();
    this.map.classList.toggle("leap", leap);
    characters.forEach((each, number) => {
      if (!this.tokens[number]) {
        const [figure, bar] = [h(".chr-figure"), meter("health", "var(--good)")];
        this.tokens[number] = Object.assign(h(".chr-token", { "aria-hidden": true }, figure, bar), { figure, bar });
        this.map.append(this.tokens[number]);
      }
      const token = this.tokens[number];
      token.hidden = !each.square;
      token.className = ["chr-token", number === actor && "acting", !each.alive && "dead", each.stealthed && "stealthed", this.facesLeft(each) && "leftward"].filter(Boolean).join(" ");
      for (const [name, value] of Object.entries({ ...this.colour(each.team), "--x": each.square?.[0], "--y": each.square?.[1] })) token.style.setProperty(name, value);
      token.bar.show(each.health, each.most);
      const marks = each.alive && each.statuses.length > 0 && h("span.chr-marks", each.stealthed ? icon("hidden") : each.statuses.length);
      const body = each.alive && sprite(Object.hasOwn(FIGURES, each.role) ? FIGURES[each.role] : STRANGER);
      redraw(token.figure, body, h(`.chr-face.team-${each.team}`, each.alive ? portrait(each) : icon("skull")), marks, h("span.chr-name", each.name));
    });
  }

  /** Shows each blow, miss and cure on whoever it lands on, one after another. Returns how long that takes. */
  showNews(news, before) {
    const { characters } = this.view;
    const byLength = [...characters.keys()].sort((one, other) => characters[other].name.length - characters[one].name.length);
    let [delay, striker, landed] = [0, null, []];
    for (const { type, text, cancelled } of news) {
      const number = byLength.find((each) => text.startsWith(`${characters[each].name} `));
      if (number === undefined || cancelled) continue;
      const rest = text.slice(characters[number].name.length + 1);
      const amount = rest.match(/\d+/)?.[0];
      if (type === "activate ability") striker = characters[number];
      const [word, kind] = { "take damage": [`−${amount}`, "bad"], heal: [`+${amount}`, "good"], dodge: ["miss", "plain"], "gain status": [rest.replace("became ", ""), "plain"] }[type] ?? [];
      const square = characters[number].square ?? before?.[number]?.square;
      if (type === "end turn") striker = null;
      if (!word || !square) continue;
      const aside = [0, 0.45, -0.45][(landed[number] = (landed[number] ?? -1) + 1) % 3];
      const place = { left: percent((square[0] + 0.5 + aside) / this.cells[0].length, 2), top: percent((square[1] + 0.15) / this.cells.length, 2) };
      float(this.map, word, kind, delay, place);
      if (kind === "bad") animate(this.tokens[number].figure, { rotate: ["0deg", "-12deg", "9deg", "0deg"], filter: ["brightness(2.5)", "none"] }, { duration: 350, delay });
      if (striker?.square && type !== "gain status") this.beam(striker, square, delay);
      delay = Math.min(delay + 280, 1700);
    }
    return delay + (news.some(({ type }) => type === "move") || delay ? 480 : 200);
  }

  beam({ square: [x, y], team }, [toX, toY], delay) {
    if (still()) return;
    const bend = `${(x + toX) / 2 + 0.5 + (toY - y) / 5} ${(y + toY) / 2 + 0.4 - Math.abs(toX - x) / 4}`;
    const line = svg("path", { d: `M${x + 0.5} ${y + 0.4}Q${bend} ${toX + 0.5} ${toY + 0.4}`, style: this.colour(team) });
    this.beams.append(line);
    line.animate({ opacity: [1, 1, 0] }, { duration: 900, delay }).finished.then(() => line.remove());
  }

  /** Stars the square that the best action walks to or aims at. */
  hint([best]) {
    this.map.querySelector(".hinted")?.classList.remove("hinted");
    const action = best?.cells ?? [];
    const squares = [[action[WALK_X], action[WALK_Y]], [action[AIM_X], action[AIM_Y]], this.view.characters[action[TARGET]]?.square];
    const [x, y] = squares.find((square) => square?.[0] >= 0) ?? [];
    this.cells[y]?.[x].classList.add("hinted");
  }

  draw({ view, news, leap, detail }) {
    const before = this.view;
    Object.assign(this, { view, detail, card: null, first: null });
    if (before?.actor !== view.actor) this.cursor = null;
    this.hint([]);
    this.drawTokens(leap);
    this.drawChoices();
    return this.showNews(news, before?.characters);
  }
}

export default (root, table) => new Encounter(root, table);
