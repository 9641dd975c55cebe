// An encounter: the map, the acting character's cards, and everyone's sheet.
import { animate, capital, clamp, float, h, icon, kbd, keys, meter, percent, redraw, still, svg, toast } from "/static/kit.js";
import { CREAM, DARK, disc, GOLD, person, SKIN, sprite, STEEL, WOOD } from "/static/sprites.js";

const [WALK_X, WALK_Y, TARGET, SECOND, AIM_X, AIM_Y] = [0, 1, 3, 4, 5, 6];
const COLOURS = { red: "var(--seat-0)", blue: "var(--seat-1)", green: "var(--seat-2)", yellow: "var(--seat-4)" };
const POOLS = { mana: "#8f9dff", rage: "#ff9f45", seconds: "#5fdde0", patience: "#b9c2d8", concentration: "#f2b84b", rhythm: "#ff8fc7", herbs: "#9be36b", stamina: "#ffd86b" };
const ROLES = {
  berserker: "M12 3v18M12 7c-2 0-4-1-5.5-3C3 7 3 11 6.5 14 8 12 10 11 12 11c2 0 4 1 5.5 3 3.5-3 3.5-7 0-10C16 6 14 7 12 7",
  mage: "M3 19.5c5 1.5 13 1.5 18 0L16.5 17 14 8l3-3-6-1.5L7.5 17zM8.2 14.5c2.5 1 5 1 7.5 0",
  warp: "M6 3h12M6 21h12M7.5 3c0 6 4.5 6 4.5 9s-4.5 3-4.5 9M16.5 3c0 6-4.5 6-4.5 9s4.5 3 4.5 9",
  purger: "M12 3l8 3c0 8-2.5 12.5-8 15-5.5-2.5-8-7-8-15zM12 7.5v9M8.5 11h7",
  warlock: "M15 3.5A9 9 0 1 0 20.5 15 7.5 7.5 0 0 1 15 3.5M19.5 6v4M17.5 8h4",
  psion: "M2.5 13c5-8 14-8 19 0-5 8-14 8-19 0M9.5 13a2.5 2.5 0 1 0 5 0 2.5 2.5 0 1 0-5 0M12 2v2M5.5 4l1 1.8M18.5 4l-1 1.8",
  zombie: "skull",
  artificer: "M9 12a3 3 0 1 0 6 0 3 3 0 1 0-6 0M5.5 12a6.5 6.5 0 1 0 13 0 6.5 6.5 0 1 0-13 0M12 2.5v3M12 18.5v3M2.5 12h3M18.5 12h3M5.3 5.3l2.1 2.1M16.6 16.6l2.1 2.1M5.3 18.7l2.1-2.1M16.6 7.4l2.1-2.1",
  assassin: "M12 22l-3-11h6zM6.5 11h11M12 11V5M10.5 3.5a1.5 1.5 0 1 0 3 0 1.5 1.5 0 1 0-3 0",
  chronicler: "book",
  demon: "M6 11C3 9 3 5.5 4 3c1 3 3 4.5 5 5M18 11c3-2 3-5.5 2-8-1 3-3 4.5-5 5M6 11c1-5 11-5 12 0 .5 5-3 9-6 10-3-1-6.5-5-6-10M9 13l1.5 1M15 13l-1.5 1",
  fate: "M12 12C9 7 3 7 3 12s6 5 9 0 9-5 9 0-6 5-9 0",
  general: "flag",
  necromancer: "M6 21V9a6 6 0 0 1 12 0v12M3.5 21h17M12 8v8M9 11h6",
  ranger: "M5 3c10 0 16 6 16 16zM4 20L19 5M15 4.5h4.5V9",
  rogue: "M2.5 9c4-2 7-1 9.5 1 2.5-2 5.5-3 9.5-1 0 8-7 9-9.5 5-2.5 4-9.5 3-9.5-5M6.5 11.5l2.5 1M17.5 11.5l-2.5 1",
  sylvan: "M6 18C2 9 10 4 20 4c0 10-5 18-14 14M3.5 20.5L14 10",
  warrior: "sword",
  soldier: "M5 20v-8a7 7 0 0 1 14 0v8h-4v-7H9v7zM12 13v4",
  turret: "M7 21l1-11-2-2V3h3v2.5h1.5V3h3v2.5H15V3h3v5l-2 2 1 11zM12 13v3",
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
  artificer: [[WOOD, "M4 27h9v16H4z"], [STEEL, "M5.5 19h3v8h-3z"], ["#ffffff40", disc(6, 15, 2.5) + disc(3.5, 10.5, 1.6)], ...person(TEAM), ["#8a5a36", "M16 29h11l2 18H15z"], [GOLD, "M19 37h6v4h-6z"], ["#d9772f", "M12.5 19c-4-13 14-15 16-6l-13 1z"], [DARK, "M12.5 13h15.5v2.5H12.5z"], [GOLD, disc(19.5, 13, 3.2) + disc(26, 13, 3.2)], ["#9fe8ff", disc(19.5, 13, 1.9) + disc(26, 13, 1.9) + disc(35, 29, 5) + "M33.5 20h3v6h-3z"], [WOOD, "M33 18.5h4V21h-4z"], ["#fff", "M36 25l-3.5 4.5h2L34 33l3.5-4.5h-2z"], [SKIN, disc(32.5, 35.5, 2.4)]],
  assassin: [[TEAM, "M14 26L2 30l3 2-4 5 14-6z"], ...person("#434a60"), [TEAM, "M12.5 27l4-2 13 17-4 2zM10.5 40h19v2.5h-19z"], ["#343a4d", "M11.5 24c-2-9 1-14 7-17 7 2 11 7 10.5 17z"], [SKIN, "M16.5 15.5h12V20h-12z"], [DARK, "M18.5 17l3 .6V19h-3zM27 17l-3 .6V19h3z"], [TEAM, "M12 23h17v4.5H12z"], [STEEL, "M32 37l6 3 3 12-8-10zM9 38l-4 4-1 10 6-9z"], [SKIN, disc(32, 36.5, 2.4) + disc(9.5, 38, 2.2)]],
  chronicler: [[WOOD, "M7 14l2-.6 8 26-2 .6z"], [STEEL, "M7.8 15L4 12l1-7 4 6z"], ...person(TEAM), ROBE, ["#d8dbe6", "M12.5 19c-2-6 2-9 6-9h8l-11 10zM16 22c3 1 8 1 11.5-1 0 12-11 12-11.5 1"], [SHADED, "M10 12c2-8 18-9 21-1z"], [CREAM, "M24 7c2-5 7-7 11-6-1 5-5 8-10 8z"], ["#8a3f36", "M23 32l8 2 8-3v12l-8 3-8-2z"], [CREAM, "M24.5 31l6.5 2 6.5-3v11L31 44l-6.5-2z"], ["#0004", "M30.6 33h.8v11h-.8zM26 34.5l3.5 1v.8l-3.5-1zM26 37.5l3.5 1v.8l-3.5-1zM32.5 35.5l3.5-1.5v.8l-3.5 1.5z"], [SKIN, disc(24, 42, 2.3)]],
  demon: [[SHADED, "M14 30C11 22 6 17 0 15c2 5 1 9-1 13 3 0 4 2 3 6 3-1 5 0 6 4z"], ["#b8483e", "M11 45c-6 2-8-1-8-4l-2.5 1L3 36l4 4.5-2.3.2c.3 2.5 2.5 3 6.3 1.8z"], ...person(TEAM, "#d9594c"), [DARK, "M10.5 39h19v3h-19z"], [CREAM, "M14 14C9 11 9 6 11 2c1 5 3 7 7 9zM26.5 14c4-3 5-8 2.5-12-.5 5-2.5 7-6.5 9zM21 22h1.6l-.8 2.4zM24.5 21.6H26l-.7 2.4z"], ["#ffe36b", "M18.3 16.5l3.2 1.2V20h-3.2zM27 16.5l-3.2 1.2V20H27z"], ["#9fe8ff", "M32.5 34L32 14l3-7 3 7-.5 20z"], ["#fff", "M34.5 12h1v22h-1z"], [STEEL, "M30 33h10v2.3H30zM34 35h2v8h-2z"], ["#d9594c", disc(34, 38, 2.5)]],
  fate: [[GOLD, disc(20, 15, 11.5)], ["#232838", disc(20, 15, 10)], ["#cfd3ff", "M11 34c-2-30 20-30 18 0z"], ...person(TEAM), ROBE, ["#cfd3ff", "M12 21c-2-13 17-15 16-5-5 0-9-2-10-3z"], [CREAM, "M12.5 16h15.5v4.3H12.5zM13 17l-7 5 2 2 6-4z"], [GOLD, "M11.5 33c5 5 11 6 18 3v1.3c-7 3-13 2-18-3zM10 45c6 3 13 3 20.5-1v1.3C23 49.3 16 49.3 10 46.3z"], [STEEL, "M33.3 36h3.4v15L35 55l-1.7-4z"], [GOLD, "M30.5 34.5h9v2h-9zM34 28h2v7h-2z"], [SKIN, disc(34, 31.5, 2.4)]],
  general: [[SHADED, "M14 25L4 53h12z"], [WOOD, "M32 3h2v52h-2z"], [TEAM, "M34 4h9l-2.5 4.5L43 13h-9z"], [GOLD, disc(33, 2.5, 1.8)], ...person(TEAM), [CREAM, "M13 26l3-1 13 16-3 2z"], [GOLD, `M9.5 25h7v4h-7zM24 25h7v4h-7zM10.5 40h19v2.5h-19z${disc(17, 34, 1.5)}`], ["#d8dbe6", "M18 22.5c3-2 8-2 11 0-3 1.5-8 1.5-11 0"], ["#343a4d", "M7 14.5c3-1 5-10 13-10s10 9 13 10z"], [GOLD, "M7 14h26v1.5H7z"], [TEAM, disc(22, 9.5, 2.4)], [SKIN, disc(32, 36, 2.5)]],
  necromancer: [...person(SHADED, "#d5dcd2"), [SHADED, "M11 38h18l3 17-4-2-4 2-4-2-4 2-4-2-4 2z"], [TEAM, "M13 27L7 15l7 6zM27 27l4-10-5 5zM17 26h6l2 28H15z"], ["#2a2438", "M12.3 19c-2-13 17-13 15.4-3l-4-3-2 3-4-3z"], [CREAM, "M15 29h10v1.5H15zM16 32h8v1.5h-8zM17 35h6v1.5h-6z"], ["#6b5a7a", "M34 22h2v33h-2z"], ["#9dff8a44", disc(35, 17, 7)], [CREAM, disc(35, 16.5, 4.2) + "M32.5 19h5v4h-5z"], ["#1f6b3a", disc(33.4, 16.8, 1.1) + disc(36.6, 16.8, 1.1)], ["#d5dcd2", disc(34, 36, 2.4)]],
  ranger: [[CREAM, "M5 15l3 6-2 1-3-5zM8.5 13l2 7-2 1-2-6z"], [WOOD, "M5 22l5-2 6 18-5 2z"], ...person(TEAM), ["#8a5a36", "M12 27l3-2 14 15-2.5 2.5zM10.5 40h19v2.5h-19z"], ["#c98f4a", "M12.5 15h4l-2 9h-2z"], ["#4f8a4a", "M9 15c4-11 13-11 23-.5z"], [TEAM, "M15 11C11 8 9 5 9 1c5 2 7 5 8 9z"], [CREAM, "M30.6 14h.6v40h-.6z"], [WOOD, "M30.5 13c12 10 12 32 0 42 8.5-11 8.5-31 0-42"], [STEEL, "M23 33.5h16v-1.7l4 2.3-4 2.3v-1.7H23z"], [SKIN, disc(37, 35, 2.2) + disc(25, 34.5, 2.2)]],
  rogue: [[SHADED, "M14 25L5 44l9 1z"], ...person(TEAM), [CREAM, "M16 25h9l-4.5 8z"], [DARK, "M10.5 39h19v3h-19zM12.5 16h15.5v4.3H12.5z"], ["#fff", disc(20, 18.2, 1.1) + disc(25.2, 18.2, 1.1)], [GOLD, disc(13.5, 44.5, 3)], ["#5a4468", "M6 15c3-2 6-3 7-4 0-7 14-7 14-1 3 1 5 1 8 0-2 6-20 6-29 5"], [CREAM, "M15 10C10 9 5 6 4 1c6 1 11 3 13 8z"], [STEEL, "M31.5 34l9-19 .8.4-8.3 19.3z"], [GOLD, "M28.5 34c2-3 7-1 7 3z"], [SKIN, disc(31, 37.5, 2.4)]],
  sylvan: [...person(TEAM, "#c9a273"), ["#d8c39a", "M15 12l-4-4-4-1 .5-1.5L11 6 10 1h1.6l1.2 6L17 11zM25 12l4-4 4-1-.5-1.5L29 6l1-5h-1.6l-1.2 6L23 11z"], ["#4f8a4a", "M12 22c-3-15 17-16 16.5-6l-4-2-2 2-3-2-4 3zM9 32q0-7 7-7h8q7 0 7 7l-4-2-3 4-4-4-4 4-3-4z"], ["#6fb35c", "M10 41h20l1 8-4-3-3 4-4-4-4 4-3-4-4 3z"], ["#ffb3d1", disc(15, 12.5, 1.8)], [WOOD, "M33 20h2.5v34H33z"], ["#aeb8b0", "M35 23l6-4c3 4 3 11 0 15l-6-4z"], ["#c9a273", disc(33.5, 38, 2.6)]],
  warrior: [...person(TEAM), [STEEL, `M13 26h14l1 12H12z${disc(11.5, 28.5, 4.2)}${disc(28.5, 28.5, 4.2)}`], [TEAM, "M18.5 27h3v11h-3zM11 9C13 0 26 0 28 7l-8 2z"], [WOOD, "M10.5 38h19v3.2h-19z"], ["#9aa3b8", "M12 25V16c0-11 16-11 16 0H17v9zM21.7 15h1.6v6h-1.6z"], [STEEL, "M33 34V11l2-4 2 4v23z"], [GOLD, "M30 33h10v2.3H30zM34 35h2v7h-2z"], [SKIN, disc(34, 38, 2.6)]],
  soldier: [...person(TEAM), [WOOD, "M10.5 39h19v3h-19z"], [STEEL, "M9 15.5l4-2.5c0-8 14-8 14 0l4 2.5zM33 35V19l1.7-3 1.7 3v16z"], [CREAM, "M18.5 27h3v11h-3z"], [WOOD, "M31 34.5h7.5v2H31z"], [SKIN, disc(34, 38.5, 2.4)]],
  turret: [[WOOD, "M17 40L7 55h4l9-12 9 12h4L23 40zM18.5 42h3v13h-3z"], ["#7d869c", "M12 38h16v5H12zM22 25h15v8H22z"], [TEAM, disc(19, 29, 10.5)], ["#0002", "M9 33h20c-4 9-16 9-20 0"], [STEEL, "M35 23.5h3v11h-3zM15 14h4v5.5h-4z"], [GOLD, disc(19, 29, 4.5)], ["#ff7a3d", disc(19, 29, 2.5) + "M38 25c5 0 6 2 8 4-2 2-3 4-8 4z"], ["#ffe36b", "M38 27l5 2-5 2z"]],
};
const STRANGER = [...person(TEAM), [WOOD, "M10.5 39h19v3h-19zM12 20c-3-13 15-15 16-5-5 1-9-1-11-2z"]];
const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };

const portrait = ({ role }) => (Object.hasOwn(ROLES, role) ? icon(ROLES[role]) : h("b", role.slice(0, 2).toUpperCase()));
const poolColour = (name) => (Object.hasOwn(POOLS, name) ? POOLS[name] : "#c79dff");
const span = (least, most) => (least === most ? least : `${least}–${most}`);
const apart = (one, other) => Math.abs(one[0] - other[0]) + Math.abs(one[1] - other[1]);
const at = (square, x, y) => square?.[0] === x && square[1] === y;

class Encounter {
  quiet = ["decision", "rule", "start encounter", "end encounter", "end turn", "attack", "hit", "step"];

  /** Of the changes that come with an event, a player reads those to health and pools. The rest is the rules' memory. */
  tells({ what }) {
    return (this.view?.characters ?? []).some(({ name, pools }) => ["health", ...pools.map(([pool]) => pool)].some((field) => what === `${name} ${field}`));
  }

  constructor(root, { setup, seats, names, act }) {
    Object.assign(this, { setup, seats, names, act, tokens: [], forecasts: [], card: null, first: null, cursor: null, inspected: null });
    const [width, height] = [setup.floor[0].length, setup.floor.length];
    this.cells = setup.floor.map((row, y) => row.map((floor, x) => this.cell(x, y, floor)));
    this.things = h(".chr-things");
    this.beams = svg("svg.chr-beams", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true });
    this.map = h(".chr-map", { style: { "--columns": width, "--rows": height }, role: "group", "aria-label": "Map" }, this.cells, this.things, this.beams);
    this.map.addEventListener("contextmenu", (event) => {
      if (!this.card) return;
      event.preventDefault();
      this.pick(null);
    });
    [this.prompt, this.hand, this.roster, this.sheet] = [h(".chr-prompt", { "aria-live": "polite" }), h(".chr-hand"), h(".chr-roster"), h(".chr-sheet")];
    redraw(root, h(".chr-field", h(".card.chr-ground", h(".chr-scroll", this.map), this.prompt), h(".chr-side", h(".card", this.roster, this.sheet))), this.hand);
    const numbers = Array.from({ length: 9 }, (_, place) => [place + 1, () => this.pick(place)]);
    const arrows = Object.entries(ARROWS).map(([key, step]) => [key, () => this.moveCursor(step)]);
    keys(Object.fromEntries(arrows), { repeats: true });
    keys({ ...Object.fromEntries(numbers), e: () => this.view.cards && act({ cells: this.setup.endTurn }), escape: () => this.pick(null) });
  }

  cell(x, y, floor) {
    const classes = { wall: !floor, [`stone-${((x * 7 + y * 13 + x * y) % 11) % 4}`]: true };
    return h("button.chr-cell", { classes, tabindex: -1, "data-square": `${x},${y}`, onclick: () => this.choose(x, y), onfocus: () => (this.cursor = [x, y]) });
  }

  get actor() {
    return this.view.characters[this.view.actor];
  }

  /** The name and text of a card, a status or a thing. */
  words({ kind }) {
    return this.setup.words[kind];
  }

  isFloor(x, y) {
    return this.setup.floor[y][x] !== this.view.changedWalls.some((square) => at(square, x, y));
  }

  /** What a card would do, by target. The numbers come a moment after the view. */
  forecast(card) {
    return this.forecasts[this.view.cards.indexOf(card)] ?? {};
  }

  standing(x, y) {
    return this.view.characters.findIndex((each) => each.alive && at(each.square, x, y));
  }

  moveCursor([across, down]) {
    if (!this.view.cards && !this.view.question) return false;
    const [x, y] = this.cursor ?? this.actor.square ?? [0, 0];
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

  /** The option of the present question that stands for a square, or for whoever is on it. */
  optionAt(x, y) {
    return this.view.question?.options.find(({ square }) => at(square, x, y));
  }

  choose(x, y) {
    const option = this.optionAt(x, y);
    if (option) return this.act({ option: option.entry });
    const [actions, who] = [this.meant(x, y), this.standing(x, y)];
    if (actions.length === 1) return this.act({ cells: actions[0] });
    if (actions.length) this.first = who;
    else if (this.card) toast(this.objection(x, y));
    else if (who >= 0) this.inspected = this.inspected === who ? null : who;
    else if (this.view.cards) toast(this.view.walks.length ? `${this.actor.name} cannot walk there.` : `${this.actor.name} cannot walk now.`);
    this.drawChoices();
  }

  objection(x, y) {
    const [{ reach }, { name }] = [this.card, this.words(this.card)];
    const distance = apart(this.actor.square, [x, y]);
    if (this.first !== null) return "That cannot be the second target.";
    return distance > reach ? `That is ${distance} away, and ${name} reaches ${reach}.` : `${name} cannot be used there.`;
  }

  pick(place) {
    const option = this.view.question?.options[place];
    if (option) return this.act({ option: option.entry });
    const card = this.view.cards?.[place] ?? null;
    if (!card && place !== null) return false;
    if (card?.refusal) return toast(`${this.words(card).name}: ${card.refusal}.`);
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
      const chance = legal && card && this.first === null && this.forecast(card)[who]?.chance;
      const floor = this.isFloor(x, y);
      const lying = view.things.filter(({ square }) => at(square, x, y)).map((thing) => this.words(thing));
      cell.title = lying.map(({ name, text }) => `${name}. ${text}`).join("\n");
      cell.classList.toggle("wall", !floor);
      cell.classList.toggle("walk", legal && !card);
      cell.classList.toggle("aim", (legal && !!card) || !!this.optionAt(x, y));
      cell.classList.toggle("range", !!card && floor && apart(this.actor.square, [x, y]) <= card.reach);
      cell.tabIndex = at(this.cursor ?? this.actor?.square, x, y) ? 0 : -1;
      cell.ariaLabel = [`${x}, ${y}`, view.characters[who]?.name, ...lying.map(({ name }) => name), !floor && "wall", legal && (card ? "target" : "in reach")].filter(Boolean).join(": ");
      redraw(cell, chance ? h("span.chr-chance", `${chance}%`) : who === this.first && h("span.chr-chance", "first"));
    });
    this.drawHand();
    this.drawRoster();
  }

  advice() {
    const { card, view, actor } = this;
    if (view.question) return `${view.question.context} ${view.question.prompt || "Choose."}`.trim();
    if (!view.cards) return actor ? `${actor.name} is acting for ${this.seats[actor.team]}.` : "The encounter is over.";
    if (!card) return view.walks.length ? `${actor.name}: walk to a dotted square, or pick a card.` : `${actor.name}: pick a card, or end the turn.`;
    if (this.first !== null) return `Choose a second target, or ${view.characters[this.first].name} again for none.`;
    const { name } = this.words(card);
    if (!card.actions.length) return `${name} has no target within the striped squares. Put it back to walk.`;
    return card.targets === "self" ? `Pick ${name} again to use it.` : `${name}: choose a ringed ${card.targets === "square" ? "square" : "target"}.`;
  }

  drawHand() {
    const { cards, round } = this.view;
    const end = cards && h("button.primary", { "data-key": "end", onclick: () => this.act({ cells: this.setup.endTurn }) }, "End turn", kbd("E"));
    const answer = ({ entry, label }, place) => h("button", { "data-key": `option-${entry}`, onclick: () => this.act({ option: entry }) }, capital(label), place < 9 && kbd(place + 1));
    const options = this.view.question?.options.map(answer);
    const back = this.card && h("button", { "data-key": "back", onclick: () => this.pick(null) }, "Put back", kbd("Esc"));
    redraw(this.prompt, h("span.chip", `Round ${round}`), h("p", this.advice()), back, end, options?.length > 0 && h(".chr-options", options));
    this.prompt.classList.toggle("asking", !!options);
    const face = (card, place) => {
      const { name, text } = this.words(card);
      const forecast = this.forecast(card);
      const reached = card.actions.map((action) => forecast[action[TARGET]]).filter(Boolean);
      const outcomes = reached.length ? reached : Object.values(forecast);
      const chip = (field, word) => {
        const numbers = outcomes.flatMap((each) => each[field] ?? []);
        return numbers.length > 0 && h(`span.chip.${field}`, word(span(Math.min(...numbers), Math.max(...numbers))));
      };
      const doomed = outcomes.some((each) => each.cancelled);
      return h(
        "button.chr-card",
        { "data-key": `card-${card.kind}`, "aria-pressed": card === this.card, classes: { refused: card.refusal, ready: card.actions.length }, onclick: () => this.pick(place) },
        h("header", h("b", name), place < 9 && kbd(place + 1)),
        h(".row", h("span.chip", card.cost), h("span.chip", card.targets === "self" ? "self" : `range ${card.reach}`), chip("chance", (each) => `${each}% hit`), chip("damage", (each) => `${each} damage`), chip("healing", (each) => `heals ${each}`)),
        h("p", text),
        h("footer", card.actions.length > 0 && !doomed && icon("check"), capital(card.refusal) || (doomed ? "It would be cancelled" : card.actions.length ? "Ready" : "No target in range")),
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
    const gauge = (name, colour, value, most) => h(".chr-gauge", meter(name, colour).show(value ?? 0, most), h("span", name === "health" ? `${value}/${most}` : `${value ?? "?"} ${name}`));
    const status = (each) => h("span.chr-status", { title: this.words(each).text }, this.words(each).name, each.turns > 0 && ` ${each.turns}`);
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
          h("header", h("b", each.name), h("small", !each.alive ? "fallen" : each.square ? each.role : `${each.role}, unseen`), each.alive && each.ai && h("span.chr-status", "AI"), each.statuses.map(status)),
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
    const told = [...new Set([...character.statuses.map(({ kind }) => kind), ...more.abilities])];
    const onclick = () => {
      this.inspected = null;
      this.drawRoster();
    };
    redraw(
      this.sheet,
      h("header.split", h("h2", character.name), h("button.quiet.square", { "aria-label": "Close", onclick }, icon("close"))),
      h("p", `${capital(character.role)} for ${this.seats[character.team]}, with ${more.weapon}.`),
      h("dl", stats.map((name, place) => h("div", h("dt", name), h("dd", more.stats[place])))),
      more.belongings.map(([name, text]) => h("p", h("b", `${capital(name)}. `), text && `${capital(text)}.`)),
      told.map((kind) => h("p", h("b", `${words[kind].name}. `), words[kind].text)),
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

  drawThings() {
    const thing = (each) =>
      h(".chr-thing", { classes: { unseen: each.hidden }, style: { ...this.colour(each.team), "--x": each.square[0], "--y": each.square[1] } }, icon(each.hidden ? "hidden" : "spark"), h("span", this.words(each).name));
    redraw(this.things, this.view.things.map(thing));
  }

  async fetchForecasts() {
    const { view } = this;
    const forecasts = view.cards && (await this.detail(this.setup.forecasts));
    if (!forecasts || view !== this.view) return;
    this.forecasts = forecasts;
    this.drawChoices();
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
    Object.assign(this, { view, detail, forecasts: [], card: null, first: null });
    if (before?.actor !== view.actor) this.cursor = null;
    this.hint([]);
    this.drawThings();
    this.drawTokens(leap);
    this.drawChoices();
    this.fetchForecasts();
    return this.showNews(news, before?.characters);
  }
}

export default (root, table) => new Encounter(root, table);
