// A game's parameters, to be typed or slid. A row is made once and then kept, so nothing typed is ever lost or altered.
import { clamp, h, percent, toast } from "./kit.js";
import { button, finder, select } from "./shell.js";

/** A slider covers the neighbourhood of the usual value. The box beside it takes any value that is allowed. */
export function span({ value, default: usual, least, most }) {
  const room = Math.max(5, Math.abs(usual));
  return [Math.min(value, Math.max(least, usual - room)), Math.max(value, Math.min(most, usual + room))];
}

class Row {
  constructor(list, name, words) {
    Object.assign(this, { list, name, words: JSON.stringify(words) });
    const label = list.slides ? `${name}, exactly` : name;
    const options = words && Object.entries(words).map(([word, number]) => [`${number}`, word.toLowerCase()]);
    this.box = words ? select(label, options) : h("input", { type: "number", "aria-label": label });
    this.box.addEventListener("input", () => list.type(name, this.box.value));
    this.box.addEventListener("change", () => list.settle(name, this.box.value));
    const slide = () => list.slide(name, this.range.value);
    this.range = list.slides && h("input", { type: "range", "aria-label": name, oninput: slide, onchange: () => list.settle(name, this.range.value) });
    [this.note, this.refusal] = [h("small"), h("small.refusal", { role: "alert" })];
    this.element = h(list.slides ? ".slider" : ".parameter", h("div", h("code", name), this.note), this.range, this.box, this.refusal);
  }

  draw() {
    const { about, form } = this.list.choice;
    const { name, box, range } = this;
    const parameter = about.params[name];
    const text = `${form.set[name] ?? about.usual[name]}`;
    const changed = Number(text) !== parameter.default;
    if (box.value !== text) box.value = text;
    Object.assign(box, { min: parameter.least, max: parameter.most, ariaInvalid: `${name in about.refused}` });
    this.refusal.textContent = about.refused[name] ?? "";
    this.note.textContent = [!range && parameter.doc, changed && `Usually ${parameter.default}.`].filter(Boolean).join(" ");
    this.element.classList.toggle("changed", changed);
    if (!range) return;
    const value = clamp(Number(text) || 0, parameter.least, parameter.most);
    // It only ever widens, or it would shift under the hand that drags it.
    this.ends = span({ ...parameter, value }).map((end, side) => (side ? Math.max : Math.min)(end, this.ends?.[side] ?? end));
    [range.min, range.max, range.value] = [...this.ends, value];
    range.style.setProperty("--share", percent((value - range.min) / (range.max - range.min || 1), 1));
    this.element.title = parameter.doc;
  }
}

export class Parameters {
  /** `moved` is told of each new value, with sliders as often as they move. */
  constructor(choice, { slides = false, moved = () => {} } = {}) {
    Object.assign(this, { choice, slides, moved, rows: new Map() });
    [this.element, this.strays] = [h(slides ? ".sliders" : ".parameters"), h(".stack.strays")];
    this.finder = finder("Find a parameter", () => this.element.children);
  }

  type(name, text) {
    this.choice.form.set[name] = text;
    this.choice.remember();
  }

  slide(name, text) {
    const { form, about } = this.choice;
    if (text === `${about.usual[name]}`) delete form.set[name];
    else form.set[name] = text;
    this.rows.get(name)?.draw();
    this.moved(name);
  }

  async settle(name, text) {
    const { choice } = this;
    this.slide(name, text);
    choice.remember();
    await choice.describe().catch((error) => toast(error.message));
    if (name in choice.about.refused && choice.form.set[name] === text) toast(choice.about.refused[name]);
  }

  putBack(...names) {
    for (const name of names) delete this.choice.form.set[name];
    return this.choice.change({});
  }

  draw() {
    const { params, choices, refused } = this.choice.about;
    for (const [name, row] of this.rows) {
      if (name in params && row.words === JSON.stringify(choices[name])) continue;
      row.element.remove();
      this.rows.delete(name);
    }
    Object.keys(params).forEach((name, place) => {
      if (!this.rows.has(name)) {
        this.rows.set(name, new Row(this, name, choices[name]));
        this.element.insertBefore(this.rows.get(name).element, this.element.children[place] ?? null);
      }
      this.rows.get(name).draw();
    });
    const stray = ([name, reason]) => h(".notice.bad", reason, button("", "close", `Leave ${name} out`, () => this.putBack(name)));
    this.strays.replaceChildren(...Object.entries(refused).filter(([name]) => !(name in params)).map(stray));
    this.finder.apply();
  }
}
