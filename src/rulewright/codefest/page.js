// The duel: two fighters, the clash of their last moves, and a seat's orders.
import { animate, float, h, icon, kbd, keys, meter, percent, redraw, seatColour, svg } from "/static/kit.js";

const ATTRIBUTES = ["strength", "vitality", "intellect", "luck"];
const MOVES = [
  { name: "Attack", key: "a", picture: "sword" },
  { name: "Skill", key: "s", picture: "spark" },
  { name: "Block", key: "b", picture: "shield" },
];
const ELEMENTS = [
  { name: "Neutral", colour: "#b9c0d2", picture: "M5 12a7 7 0 1 0 14 0 7 7 0 1 0-14 0" },
  { name: "Fire", colour: "#ff8a4c", picture: "flame" },
  { name: "Water", colour: "#58b8ff", picture: "M12 3c4 5 6.5 8 6.5 11.5a6.5 6.5 0 0 1-13 0C5.5 11 8 8 12 3" },
  { name: "Air", colour: "#b8f1ee", picture: "M3 9h10a3 3 0 1 0-3-3M3 13h15a3 3 0 1 1-3 3M3 17h7" },
  { name: "Earth", colour: "#a9cf62", picture: "M2.5 19L9.5 6l4 7 2.5-3.5L21.5 19z" },
];
const GEAR = ["weapon", "armour"];
const [WEAPON, ARMOUR] = [5, 6];
const HISTORY = 14;

/** The two differ in build as well as in colour. Each faces right, and the style sheet turns the second round. */
function robot(seat) {
  const part = (kind, d) => svg(`path.${kind}`, { d });
  const head = seat
    ? [part("trim", "M52 30l-9-22 20 12zM88 30l9-22-20 12z"), part("shell", "M44 46a26 26 0 0 1 52 0v8c0 10-12 16-26 16s-26-6-26-16z"), part("dark", "M54 40h42v14H60q-6 0-6-7z"), part("glow", "M66 44h24v6H66z")]
    : [part("trim", "M67 10h5v16h-5zM63.5 8a6 6 0 1 0 12 0 6 6 0 1 0-12 0M36 39h8v18h-8z"), part("shell", "M42 34q0-10 10-10h36q10 0 10 10v26q0 10-10 10H52q-10 0-10-10z"), part("dark", "M54 41q0-6 6-6h32q6 0 6 6v11q0 6-6 6H60q-6 0-6-6z"), part("glow", "M66 41h7v11h-7zM83 41h7v11h-7z")];
  return svg(
    "svg.robot",
    { viewBox: "0 0 150 190", "aria-hidden": true },
    svg("ellipse.shadow", { cx: 70, cy: 180, rx: 52, ry: 8 }),
    part("dark", "M50 130h15l-5 40H45zM76 130h15l6 40H82zM60 66h20v12H60z"),
    part("trim", "M36 180c0-10 5-15 14-15h12l6 15zM79 180l1-15h14c9 0 15 6 17 15z"),
    part("dark", "M92 84l12-4 12 26 10 2-2 12-18-3z"),
    part("weapon", "M121 100l9-62 8-12 4 14-11 62z"),
    part("trim", "M113 96l27 5-1 6-27-5zM116 113a8 8 0 1 0 16 0 8 8 0 1 0-16 0"),
    part("shell", "M38 84q0-10 10-10h44q10 0 10 10l-8 44q-2 9-11 9H57q-9 0-11-9z"),
    part("shade", "M44 118h52l-2 10q-2 9-11 9H57q-9 0-11-9z"),
    part("dark", "M64 97a12 12 0 1 0 24 0 12 12 0 1 0-24 0"),
    part("glow", "M70 97a6 6 0 1 0 12 0 6 6 0 1 0-12 0"),
    part("armour", "M32 86l24 8c0 24-8 38-24 46C16 132 8 118 8 94z"),
    part("shade", "M32 86l24 8c0 24-8 38-24 46z"),
    head,
  );
}

function corner(seat, side, name, setup) {
  const [hp, facts, gear, body] = [h("b"), h(".duel-facts"), h(".row"), h(".duel-body", robot(seat))];
  const bar = meter(`${name}: hp`, seatColour(seat));
  const style = { "--seat": seatColour(seat) };
  const plate = h(".duel-plate", { style }, h("header", h("h3", name), h("span", hp, ` / ${setup.hp} hp`)), bar);
  const stock = (picture, word, left) => h("span.chip", { title: left === null ? "Hidden from you" : null }, icon(picture), `${left ?? "?"} ${word}`);
  return {
    body,
    element: h(`.duel-corner.side-${side}`, { style }, plate, body, facts),
    wear(worn) {
      for (const part of GEAR) body.style.setProperty(`--${part}`, worn ? ELEMENTS[worn[part]].colour : "");
      const chip = (part) => h("span.chip", { style: { color: ELEMENTS[worn[part]].colour } }, icon(ELEMENTS[worn[part]].picture), `${ELEMENTS[worn[part]].name} ${part}`);
      redraw(gear, worn ? GEAR.map(chip) : h("span.chip", icon("hidden"), "elements unseen"));
    },
    draw(fighter, fallen) {
      hp.textContent = `${fighter.hp}`.replace("-", "−");
      bar.show(fighter.hp, setup.hp);
      body.classList.toggle("fallen", fallen);
      redraw(
        facts,
        h("dl", ATTRIBUTES.map((word, place) => h("div", h("dt", { title: word }, word.slice(0, 3)), h("dd", fighter.attributes[place])))),
        h(".row", stock("bolt", "critical", fighter.criticals), stock("star", "invulnerable", fighter.invulnerabilities)),
        gear,
      );
    },
  };
}

/** `left` is the seat that is drawn on the left. */
function clash(fighters, winner, names, left) {
  const moves = fighters.map((fighter) => MOVES[fighter.move]);
  const medal = (seat) =>
    h(
      ".duel-medal",
      { style: { "--seat": seatColour(seat) }, classes: { beaten: winner === 1 - seat, best: winner === seat } },
      h("div", moves[seat] ? icon(moves[seat].picture) : "?"),
      h("span", moves[seat]?.name ?? " "),
    );
  const story = !moves[0]
    ? ["Both choose at once", "Neither sees the other's orders."]
    : winner === null
      ? ["A stand-off", "Equal moves do no damage."]
      : [`${moves[winner].name} beats ${moves[1 - winner].name}`, `${names[1 - winner]} took ${fighters[1 - winner].taken} damage.`];
  return [h(".duel-medals", medal(left), h("i", winner === null ? "vs" : icon(winner === left ? "forward" : "back")), medal(1 - left)), h("h2", story[0]), h("p", story[1])];
}

class Orders {
  constructor(setup, act, changed) {
    Object.assign(this, { setup, act, changed, element: h(".duel-orders") });
    const move = MOVES.map(({ key }, place) => [[key, () => this.send(place)], [place + 1, () => this.send(place)]]);
    const next = (part) => () => this.set({ [part]: (this.held[part] + 1) % ELEMENTS.length });
    const flip = (part) => () => this.set({ [part]: !this.held[part] });
    keys({ ...Object.fromEntries(move.flat()), c: flip("critical"), i: flip("invulnerable"), w: next("weapon"), e: next("armour") });
  }

  /** Each seat's standing orders stay in this tab, through a reload too. */
  seat(seat, fighter, deciding) {
    this.store = `${location.pathname} ${seat}`;
    this.held = JSON.parse(sessionStorage.getItem(this.store)) ?? { all: true, points: [0, 0, 0, 0], weapon: 0, armour: 0 };
    this.fighter = fighter;
    this.element.classList.toggle("resting", !deciding);
    this.set({ critical: false, invulnerable: false });
  }

  set(changes, drawn = false) {
    if (!this.held) return;
    const held = Object.assign(this.held, changes);
    held.critical &&= this.fighter.criticals > 0;
    held.invulnerable &&= this.fighter.invulnerabilities > 0;
    sessionStorage.setItem(this.store, JSON.stringify(held));
    if (!drawn) this.draw();
    redraw(this.moves, MOVES.map((_, move) => this.moveCard(move)));
    this.changed(held);
  }

  points(move) {
    return this.held.all ? ATTRIBUTES.map((_, place) => (place === this.setup.backedBy[move] ? this.setup.points : 0)) : this.held.points;
  }

  send(move) {
    if (!this.held) return;
    const { weapon, armour, critical, invulnerable } = this.held;
    this.act({ cells: [move, ...this.points(move), weapon, armour, +critical, +invulnerable] });
  }

  /** The orders that were sent, which may be a hint's, become the standing ones. */
  adopt([move, ...rest]) {
    const points = rest.slice(0, ATTRIBUTES.length);
    const shared = `${points}` === `${this.points(move)}` ? {} : { all: false, points };
    this.set({ ...shared, weapon: rest[WEAPON - 1], armour: rest[ARMOUR - 1] });
  }

  moveCard(move) {
    const [{ name, key, picture }, backedBy] = [MOVES[move], this.setup.backedBy[move]];
    const power = this.setup.base[backedBy] + this.points(move)[backedBy];
    return h(
      "button.duel-move",
      { "data-key": name, "aria-label": name, onclick: () => this.send(move) },
      icon(picture),
      h("span", h("b", name), h("small", `beats ${MOVES[this.setup.beats[move]].name}`), h("small", `${ATTRIBUTES[backedBy]} ${power}`)),
      kbd(key.toUpperCase()),
    );
  }

  sliders() {
    const { held, setup } = this;
    const free = () => setup.points - held.points.reduce((sum, each) => sum + each);
    const left = h("small");
    const all = h("input", { type: "checkbox", checked: held.all, "data-key": "all", onchange: () => this.set({ all: all.checked }) });
    const tell = () => (left.textContent = held.all ? `${setup.points} to share` : `${free()} of ${setup.points} free`);
    const slider = (word, place) => {
      const figure = h("b");
      const show = () => {
        input.value = held.points[place];
        input.style.setProperty("--share", percent(held.points[place] / (setup.points || 1)));
        figure.textContent = `+${held.points[place]}`;
      };
      const oninput = () => {
        held.points[place] = Math.min(input.valueAsNumber, held.points[place] + free());
        this.set({ all: (all.checked = false) }, true);
        show();
        tell();
      };
      const input = h("input", { type: "range", min: 0, max: setup.points, "aria-label": word, "data-key": word, oninput });
      show();
      return h("label.duel-slider", h("span", word), input, figure);
    };
    tell();
    return h("section.card", h("header.split", h("h4", "Points"), left), h("label.check", all, "all behind whichever move I play"), h("div", ATTRIBUTES.map(slider)));
  }

  elements(part, key) {
    const { held, setup } = this;
    const choice = ({ name, colour, picture }, place) =>
      h(
        "button",
        { "aria-label": `${name} ${part}`, title: name, "data-key": name + part, "aria-pressed": held[part] === place, style: { "--element": colour }, onclick: () => this.set({ [part]: place }) },
        icon(picture),
      );
    const percents = ELEMENTS.map((_, other) => (part === "weapon" ? setup.percents[held.weapon][other] : setup.percents[other][held.armour]));
    const against = ELEMENTS.map(({ name, picture }, other) => h("span", { title: name }, icon(picture), `${percents[other]}%`));
    return h(
      "section.card",
      h("header.split", h("h4", `${ELEMENTS[held[part]].name} ${part}`), kbd(key)),
      h(".duel-elements", ELEMENTS.map(choice)),
      h("small", part === "weapon" ? "Dealt, by their armour:" : "Taken, by their weapon:"),
      h(".duel-percents", against),
    );
  }

  draw() {
    const ask = (part, picture, label, left) =>
      h(
        "button.duel-ask",
        { "aria-pressed": !!this.held[part], "data-key": part, disabled: !left, onclick: () => this.set({ [part]: !this.held[part] }) },
        icon(this.held[part] ? "check" : picture),
        h("span", label),
        h("small", `${left} left`),
        kbd(part[0].toUpperCase()),
      );
    const asks = h(
      ".duel-asks",
      ask("critical", "bolt", `Critical, ${this.setup.criticalPercent}%`, this.fighter.criticals),
      ask("invulnerable", "star", "Invulnerable", this.fighter.invulnerabilities),
    );
    this.moves ??= h(".duel-moves");
    redraw(this.element, h(".duel-top", this.moves, asks), h(".duel-kit", this.sliders(), this.elements("weapon", "W"), this.elements("armour", "E")));
  }
}

export default function duel(root, { setup, names, act, flipped }) {
  const left = +flipped;
  const corners = [0, 1].map((seat) => corner(seat, seat ^ left, names[seat], setup));
  const [middle, past] = [h(".duel-clash"), h(".duel-past", { "aria-hidden": true })];
  let [viewer, history] = [null, []];
  const orders = new Orders(setup, act, (held) => corners[viewer].wear(held));
  redraw(root, h(".duel-arena.card", corners[left].element, h(".duel-middle", middle, past), corners[1 - left].element), orders.element);

  function strike(winner, taken) {
    animate(middle, { opacity: [0.2, 1], scale: [0.85, 1] }, { duration: 220, easing: "ease-out" });
    if (winner === null) return;
    const [toward, struck] = [winner === left ? 1 : -1, corners[1 - winner].body];
    animate(corners[winner].body, { translate: ["0", `${toward * 22}%`, "0"] }, { duration: 380, easing: "ease-out" });
    animate(struck, { translate: ["0", `${toward * 7}%`, "0"], filter: ["none", "brightness(2.4)", "none"] }, { duration: 320, delay: 130 });
    float(struck, taken ? `−${taken}` : "no damage", taken ? "bad" : "plain", 130);
  }

  return {
    quiet: ["start turn", "rule"],
    chose: ({ cells }) => orders.adopt(cells),
    draw({ view: { fighters }, seat, deciding, end, leap, news, played }) {
      const moves = fighters.map((fighter) => fighter.move);
      const winner = moves[0] === moves[1] ? null : +(setup.beats[moves[0]] !== moves[1]);
      corners.forEach((each, place) => each.draw(fighters[place], end?.winner === 1 - place));
      redraw(middle, clash(fighters, winner, names, left));
      if (leap) history = [];
      if (news.length && moves[0] !== null) {
        history = [...history.slice(1 - HISTORY), { moves, winner }];
        strike(winner, fighters[1 - winner]?.taken);
      }
      const mark = (turn, place) => h("span", { classes: { best: turn.winner === place }, style: { "--seat": seatColour(place) } }, icon(MOVES[turn.moves[place]].picture));
      redraw(past, history.map((turn) => h("div", mark(turn, left), mark(turn, 1 - left))));
      corners.forEach((each, place) => each.wear(played[place] && { weapon: played[place][1][WEAPON], armour: played[place][1][ARMOUR] }));
      viewer = seat;
      orders.element.hidden = seat === null || !!end;
      if (seat !== null) orders.seat(seat, fighters[seat], deciding);
      return news.length ? 900 : 0;
    },
  };
}
