// Hints for the seat that must decide. Once asked for, they come with every decision until they are turned off.
import { capital, h, icon, kbd, keys, redraw } from "./kit.js";
import { button } from "./shell.js";

export class Hints {
  constructor(table) {
    Object.assign(this, { table, on: false, asked: 0 });
    this.card = h("section.card.answer.hints", { hidden: true, "aria-live": "polite" });
    this.button = button("", "bulb", "Hint", () => this.toggle(), { "aria-pressed": false });
    this.button.append(kbd("H"));
    keys({ h: () => this.button.click() });
  }

  toggle() {
    this.button.ariaPressed = this.on = !this.on;
    this.clear();
    this.ask();
  }

  clear() {
    this.asked++;
    redraw(this.card).hidden = true;
    this.table.board?.hint?.([]);
  }

  async ask() {
    const { table, card } = this;
    const { frame } = table;
    const number = ++this.asked;
    this.button.disabled = !frame?.going;
    card.hidden = !(this.on && frame?.going && table.board);
    card.inert = true;
    if (card.hidden || !frame.deciding) return;
    const show = (...content) => number === this.asked && redraw(card, h("header", h("h2", "Hint")), h(".body", content));
    const working = () => show(h("p.working", "Working it out. The first hint may have to compile and solve the game."));
    const slow = setTimeout(working, card.firstChild ? 200 : 0);
    const advice = await table.ask("hint", { at: frame.at }).catch((error) => error);
    clearTimeout(slow);
    if (number !== this.asked) return;
    card.inert = false;
    if (advice instanceof Error) return show(h("p", `No hint: ${advice.message}`));
    const row = ({ cells, text, worth }, place) =>
      h("button.advice", { onclick: () => table.act({ cells }) }, h("span", place === 0 && icon("star"), capital(text)), h("small", worth));
    show(advice.map(row), advice[0]?.premise && h("small.premise", advice[0].premise));
    table.board.hint?.(advice);
  }
}
