// The balance panel: sliders, and each outcome's rate as the compiled engine plays.
import { Choice, finder, playerFields } from "./choice.js";
import { capital, clamp, count, h, percent, redraw, seatColour, svg, toast } from "./kit.js";
import { button, failure, gamePath, heading, main, send } from "./shell.js";

const digits = ({ low, high }) => (high - low > 0.1 ? 0 : high - low > 0.005 ? 1 : 2);

async function* lines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", read; !(read = await reader.read()).done; ) {
    const whole = (rest + read.value).split("\n");
    rest = whole.pop();
    yield* whole.map((line) => JSON.parse(line));
  }
}

/** A slider covers the neighbourhood of the usual value. The box beside it takes any value that is allowed. */
function span({ value, default: usual, least, most }) {
  const room = Math.max(5, Math.abs(usual));
  return [Math.min(value, Math.max(least, usual - room)), Math.max(value, Math.min(most, usual + room))];
}

class Panel {
  constructor(name) {
    Object.assign(this, { id: crypto.randomUUID(), number: 0, moved: null, points: new Map() });
    [this.fields, this.sliders, this.figures, this.curve, this.state] = [h(".fields"), h(".sliders"), h(".figures"), h(".curve"), h("small", { role: "status" })];
    this.find = finder("Find a parameter", () => this.sliders.children);
    this.choice = new Choice(name, false, () => this.begin());
    const reset = button(".quiet", "again", "Reset", () => this.choice.change({ set: {} }));
    this.element = h(
      ".balance",
      h(".stack.results", h("section.card.pad", h("header.split", h("h2", "Who wins"), this.state), this.figures), h("section.card.pad", this.curve)),
      h("section.card.pad.knobs", h("header.split", h("h2", "Parameters"), reset), this.find, this.sliders),
      h("section.card.pad.seating", this.fields),
    );
  }

  begin() {
    const { about, form } = this.choice;
    heading([[about.title, gamePath(about.name)], ["Balance"]]);
    redraw(this.fields, playerFields(about, form.players, false, () => this.afresh()), this.choice.setupFields(toast));
    redraw(this.sliders, Object.entries(about.params).map((each) => this.slider(...each)));
    this.find.apply();
    this.afresh();
  }

  afresh() {
    this.points.clear();
    this.ask();
  }

  slider(name, parameter) {
    const [min, max] = span(parameter);
    const words = Object.keys(this.choice.about.choices[name] ?? {});
    const show = (value) => {
      range.value = box.value = value;
      range.style.setProperty("--share", percent(clamp((value - min) / (max - min || 1), 0, 1), 1));
      row.classList.toggle("changed", value !== parameter.default);
      note.textContent = words.find((word) => this.choice.about.choices[name][word] === value)?.toLowerCase() ?? (value === parameter.default ? "" : `usually ${parameter.default}`);
    };
    const move = ({ target }) => {
      if (!target.reportValidity()) return;
      if (this.moved !== name) this.points = new Map(this.latest ? [[parameter.value, this.latest]] : []);
      this.moved = name;
      show((this.choice.form.set[name] = parameter.value = target.valueAsNumber));
      this.ask();
    };
    const range = h("input", { type: "range", min, max, "aria-label": name, oninput: move });
    const box = h("input", { type: "number", min: parameter.least, max: parameter.most, required: true, "aria-label": `${name}, exactly`, onchange: move });
    const note = h("small");
    const row = h(".slider", { title: parameter.doc }, h("div", h("code", name), note), range, box);
    show(parameter.value);
    return row;
  }

  /** The server ends the older request as soon as it has a newer one. */
  async ask() {
    const number = ++this.number;
    const { form, about } = this.choice;
    const value = about.params[this.moved]?.value;
    this.latest = null;
    this.element.dataset.state = "asking";
    try {
      for await (const line of lines(await send("balance", { ...form, panel: this.id, number }))) {
        if (line.error) throw new Error(line.error);
        if (number !== this.number) continue;
        if (line.preparing) redraw(this.state, h("span.working", "Compiling the rules, if they are new"));
        else this.show(line, value);
      }
    } catch (error) {
      if (number !== this.number) return;
      redraw(this.state);
      redraw(this.figures, failure("No figures", error.message));
      this.element.dataset.state = "failed";
    }
  }

  show(figure, value) {
    const { about, form } = this.choice;
    const outcomes = Object.entries(figure.outcomes);
    this.latest = outcomes[0][1];
    if (this.moved) this.points.set(value, this.latest);
    const row = ([name, rate], place) => {
      const seat = place < about.seats.length;
      const style = { "--seat": seat ? seatColour(place) : "#8b93a9", "--low": percent(rate.low, 2), "--high": percent(rate.high, 2), "--rate": percent(rate.rate, 2) };
      return h(
        ".figure",
        { style, classes: { minor: !seat }, "data-outcome": name },
        h("span", h("b", capital(name)), seat && h("small", form.players[place])),
        h("strong", percent(rate.rate, digits(rate))),
        h("small.interval", `${percent(rate.low, digits(rate))} to ${percent(rate.high, digits(rate))}`),
        h(".track", h("i"), h("b")),
      );
    };
    redraw(this.figures, outcomes.map(row), h("small", `${figure.turns.toFixed(1)} turns a game. Brackets are 95% intervals.`));
    redraw(this.state, `${count(figure.games, "game")}, ${figure.engine}${figure.done ? "" : "…"}`);
    this.drawCurve(outcomes[0][0]);
    this.element.dataset.state = figure.done ? "done" : "sharpening";
  }

  drawCurve(outcome) {
    if (!this.moved) return redraw(this.curve, h("h2", "The curve"), h("p", "Move a slider. Each value that you try leaves a point here."));
    const points = [...this.points].sort(([one], [other]) => one - other);
    const parameter = this.choice.about.params[this.moved];
    const [from, to] = span(parameter).map((end, side) => (side ? Math.max : Math.min)(end, ...this.points.keys()));
    const [width, height] = [this.curve.clientWidth, 230];
    const x = (value) => 46 + ((value - from) / (to - from || 1)) * (width - 62);
    const y = (rate) => 8 + (1 - rate) * (height - 36);
    const ticks = new Set([0, 0.25, 0.5, 0.75, 1].map((share) => Math.round(from + share * (to - from))));
    const grid = (rate) => [svg("line.grid", { x1: 46, x2: width - 16, y1: y(rate), y2: y(rate), classes: { even: rate === 0.5 } }), svg("text", { x: 38, y: y(rate) + 4, "text-anchor": "end" }, percent(rate))];
    const point = ([value, { rate, low, high }]) => [
      svg("line.whisker", { x1: x(value), x2: x(value), y1: y(low), y2: y(high) }),
      svg("circle", { cx: x(value), cy: y(rate), r: value === parameter.value ? 6 : 3.5, classes: { now: value === parameter.value } }, svg("title", `${value}: ${percent(rate, 1)}`)),
    ];
    const chart = svg(
      "svg",
      { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": points.map(([value, { rate }]) => `${value}: ${percent(rate, 1)}`).join(", ") },
      [0, 0.25, 0.5, 0.75, 1].map(grid),
      [...ticks].map((value) => svg("text", { x: x(value), y: height - 6, "text-anchor": "middle" }, value)),
      svg("polyline", { points: points.map(([value, { rate }]) => `${x(value)},${y(rate)}`).join(" ") }),
      points.map(point),
    );
    redraw(this.curve, h("h2", `${capital(outcome)}, by ${this.moved}`), chart);
  }
}

export default async function balance(name) {
  const panel = new Panel(name);
  redraw(main, panel.element);
  await panel.choice.change();
}
