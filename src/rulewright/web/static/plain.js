// The plain view, for a game with no page of its own: its picture or else its fields, and its menu.
import { capital, h, icon, kbd, keys, redraw, seatColour } from "./kit.js";

const isGroup = (value) => typeof value === "object";
const isGrid = (value) => Array.isArray(value) && value.length > 1 && value.every((row) => Array.isArray(row) && row.length && row.length === value[0].length);
const turned = (grid, turns) => (turns ? turned(grid[0].map((_, column) => grid.map((row) => row.at(-1 - column))), turns - 1) : grid);
const MOST_KEYS = 9;

export default function plainBoard(root, { game, seats, names, act }) {
  const [players, fields, menu] = [h(".plain-seats"), h(".plain-fields"), h(".plain-menu")];
  let [options, before, symbols] = [[], undefined, new Map()];
  redraw(root, players, fields, menu);

  const isPerSeat = (value) => isGroup(value) && !Array.isArray(value) && `${Object.keys(value).sort()}` === `${[...seats].sort()}`;

  function colourOf(word) {
    if (!symbols.has(word)) symbols.set(word, symbols.size);
    return /^[a-z]+$/.test(word) && CSS.supports("color", word) ? `color-mix(in srgb, ${word} 60%, white)` : seatColour(symbols.get(word));
  }

  function cell(value, old) {
    const blank = [0, "none", "no", "empty"].includes(value);
    const style = blank || value === "?" || typeof value === "number" ? {} : { "--seat": colourOf(value) };
    return h("span.cell", { style, title: value, classes: { blank, changed: old !== undefined && old !== value } }, value === "none" || value === "empty" ? "·" : `${value}`);
  }

  function show(value, old) {
    if (!isGroup(value)) {
      const changed = old !== undefined && old !== value;
      return h("span.value", { classes: { changed }, title: value === "?" ? "Hidden from you" : null }, `${value}`, changed && h("small", `was ${old}`));
    }
    if (!Array.isArray(value)) return h(".facts", Object.entries(value).map(([name, part]) => fact(name, part, old?.[name])));
    if (!value.length) return h("small", "none");
    if (!value.some(isGroup)) return h(".cells", value.map((item, place) => cell(item, old?.[place])));
    return h(Array.isArray(value[0]) ? ".rows" : ".items", value.map((item, place) => show(item, old?.[place])));
  }

  /** Nothing tells which way up a grid is meant, so the user can turn it, and that is remembered. */
  function fact(name, value, old) {
    if (!isGrid(value)) return h(".fact", h("h4", name), show(value, old));
    const store = `${game} ${name} turns`;
    const turns = Number(localStorage.getItem(store));
    const onclick = () => {
      localStorage.setItem(store, (turns + 1) % 4);
      const next = fact(name, value, old);
      element.replaceWith(next);
      next.querySelector("button").focus();
    };
    const turn = h("button.quiet.square", { "aria-label": `Turn the ${name}`, title: "Turn it", "data-key": store, onclick }, icon("again"));
    const element = h(".fact", h("header", h("h4", name), turn), show(turned(value, turns), isGrid(old) ? turned(old, turns) : undefined));
    return element;
  }

  function choice([option, label], place) {
    return h("button.choice", { "data-key": option, onclick: () => act({ option }) }, h("span", capital(label)), !numeric() && place < MOST_KEYS && kbd(place + 1));
  }

  const numeric = () => options.every(([, label]) => /^\d+$/.test(label));
  const press = (digit) => () => {
    const chosen = numeric() ? options.find(([, label]) => label === `${digit}`) : options[digit - 1];
    return chosen ? act({ option: chosen[0] }) : false;
  };
  keys(Object.fromEntries(Array.from({ length: 10 }, (_, digit) => [digit, press(digit)])));

  return {
    draw({ view, leap, seat, end }) {
      const old = leap ? undefined : before;
      const all = Object.entries(view.fields);
      const card = (name, place) =>
        h(
          "section.card.seat",
          { style: { "--seat": seatColour(place) }, classes: { active: !end && view.deciders.includes(place) } },
          h("header", h("h3", names[place]), names[place] !== capital(name) && h("small", name), !end && view.deciders.includes(place) && h("span.chip", "to move")),
          h(".facts", all.filter(([, value]) => isPerSeat(value)).map(([field, value]) => fact(field, value[name], old?.[field]?.[name]))),
        );
      redraw(players, seats.map(card));
      const picture = view.picture && h("section.card", h("pre.picture", view.picture));
      redraw(fields, picture, all.filter(([, value]) => !isPerSeat(value)).map(([name, value]) => h("section.card", fact(name, value, old?.[name]))));
      options = view.options;
      if (options.length || end || seat === null) redraw(menu, options.map(choice));
      menu.classList.toggle("resting", !options.length);
      menu.classList.toggle("long", options.length > MOST_KEYS || numeric());
      before = view.fields;
      return 550;
    },
  };
}
