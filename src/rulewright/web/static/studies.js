// Balance's longer jobs: each role's rate, the figures at each skill, and tuning for a target.
import { drawChart } from "./chart.js";
import { capital, count, h, percent, redraw } from "./kit.js";
import { span } from "./parameters.js";
import { axisFor, bar, colourOf, kindOf, nameOf, writer } from "./readings.js";
import { button, copyable, failure, Feed, field, select } from "./shell.js";

const SETTLING_MS = 600;

/** A card that unfolds. The address keeps whether it is open, and nothing in it outlasts the setting that it is for. */
class Study {
  constructor(balance, study) {
    Object.assign(this, { balance, study, choice: balance.choice, feed: new Feed("study"), title: h("h2"), state: h("div"), result: h(".stack") });
    const open = new URLSearchParams(location.search).has(study);
    this.choice.more[study] = open ? "open" : null;
    this.body = h(".stack", this.result, this.state);
    this.element = h("details.card.study", { open, "data-study": study, ontoggle: () => this.toggled() }, h("summary", this.title), this.body);
  }

  toggled() {
    if (this.element.open === !!this.choice.more[this.study]) return;
    this.choice.more[this.study] = this.element.open ? "open" : null;
    this.choice.remember();
    this.outdate(0);
  }

  clear() {
    clearTimeout(this.timer);
    this.feed.stop();
    redraw(this.result);
    redraw(this.state);
  }

  outdate(delay = SETTLING_MS) {
    this.clear();
    if (this.element.open && !this.element.hidden) this.timer = setTimeout(() => this.run(), delay);
  }

  async run(more = {}) {
    const working = (text) => redraw(this.state, h("p.working", text));
    this.clear();
    working("Playing. The rules may have to be compiled first.");
    try {
      for await (const line of this.feed.lines({ ...this.balance.form, ...more, study: this.study })) {
        if (line.outdated) redraw(this.result);
        if (line.progress) working(`Playing: ${percent(line.progress)}`);
        if (line.rows) this.show(line);
        if (line.done) redraw(this.state);
      }
    } catch (error) {
      redraw(this.state, failure("No figures", error.message));
    }
  }
}

export class Roles extends Study {
  constructor(balance) {
    super(balance, "roles");
  }

  draw() {
    this.element.hidden = !this.choice.about.lineups;
    this.title.textContent = `Each ${this.choice.about.lineups}'s rate`;
  }

  show({ rows, even, games }) {
    const { lineups: noun, scored } = this.choice.about;
    const all = Object.values(rows).flat();
    const ends = scored ? [Math.min(...all, 0), Math.max(...all, 0)] : undefined;
    const row = ([role, reading]) => bar(`${scored ? "payoff" : "role"} ${role}`, reading, { colour: "var(--gold)", even, ends, href: this.balance.example({ find: "role", role }) });
    redraw(this.result, h(".figures.compact", Object.entries(rows).map(row)), h("small", `How a team fares with more of that ${noun} than its rivals, over ${count(games, "game")} of many lineups.`));
  }
}

export class Skills extends Study {
  constructor(balance) {
    super(balance, "skills");
    this.title.textContent = "How it changes with skill";
  }

  draw() {}

  show({ rows, note, train }) {
    const { seats } = this.choice.about;
    const kind = this.choice.about.scored ? "payoff" : "outcome";
    const keys = Object.keys(rows[0].readings).filter((key) => kindOf(key) === kind).slice(0, seats.length);
    const told = (key, reading) => reading.map(writer(key, reading));
    const points = (key) => rows.map(({ name, readings: { [key]: [y, low, high] } }, x) => ({ x, y, low, high, radius: 4, title: `${name}: ${told(key, [y, low, high])[0]}` }));
    const cell = (key, reading) => told(key, reading).map((text, place) => (place ? h("small", `${place === 1 ? " " : " to "}${text}`) : h("b", text)));
    const row = ({ name, games, readings }) => h("tr", h("th", name, h("small", ` ${count(games, "game")}`)), keys.map((key) => h("td", cell(key, readings[key]))));
    const plot = h("div");
    redraw(this.result, plot, h("table.by-skill", h("tr", h("th", "Everyone plays as"), keys.map((key) => h("th", { style: { color: colourOf(key, seats) } }, nameOf(key)))), rows.map(row)), note && h("small", note), train && copyable("the train command", train));
    drawChart(plot, {
      label: "The table below, as a chart",
      across: [[-0.4, ""], ...rows.map(({ name }, place) => [place, name.split(" ")[0]]), [rows.length - 0.6, ""]],
      up: axisFor(keys[0], rows.flatMap(({ readings }) => keys.map((key) => readings[key]))),
      series: keys.map((key) => ({ colour: colourOf(key, seats), points: points(key) })),
    });
  }
}

export class Tuner extends Study {
  constructor(balance) {
    super(balance, "tune");
    this.title.textContent = "Tune for a target";
    [this.aims, this.ranges] = [h("div"), h(".stack")];
    this.wanted = h("input", { placeholder: "50%", "aria-label": "Target value" });
    const run = button(".primary", "target", "Tune", () => void this.tune());
    this.body.prepend(h(".tuning", field("Aim for", this.aims), field("to be", this.wanted)), this.ranges, h(".row", run, button(".quiet", "plus", "Vary one more", () => this.addRange())));
  }

  outdate() {
    this.clear();
    if (this.element.open && !this.ranges.children.length && this.choice.about) this.addRange();
  }

  draw() {
    const { seats, outcomes, endings, roles, lineups, scored, onlyScored } = this.choice.about;
    const aims = [
      ...(scored ? seats : []).map((seat) => [`payoff:${seat}`, `${capital(seat)}'s payoff`]),
      ...outcomes.slice(onlyScored ? 1 : 0).map((name) => [name, `The rate of “${name}”`]),
      ...endings.map((name) => [`ending:${name}`, `The rate of “${name}”`]),
      ...(lineups ? roles : []).map((name) => [`${lineups}:${name}`, `The ${name}'s ${scored ? "payoff" : "rate"}`]),
    ];
    const hint = () => (this.wanted.placeholder = this.aim.value.startsWith("payoff:") ? "0" : "50%");
    this.aim = select("Aim for", aims, this.aim?.value, hint);
    redraw(this.aims, this.aim);
    hint();
  }

  addRange() {
    const { params } = this.choice.about;
    const taken = [...this.ranges.querySelectorAll("select")].map(({ value }) => value);
    const name = [this.balance.moved, ...Object.keys(params)].find((each) => each in params && !taken.includes(each));
    const ends = ["From", "To"].map((label) => h("input", { type: "number", "aria-label": label }));
    const fill = (chosen) => span(this.choice.about.params[chosen]).forEach((end, side) => (ends[side].value = end));
    const remove = button(".quiet.square", "close", "Do not vary this", () => row.remove());
    const row = h(".tuning", field("By varying", select("By varying", Object.keys(params), name, fill)), field("from", ends[0]), field("to", ends[1]), remove);
    if (!name) return;
    fill(name);
    this.ranges.append(row);
  }

  tune() {
    const range = (row) => [row.querySelector("select").value, [...row.querySelectorAll("input")].map(({ value }) => value).join("..")];
    const target = `${this.aim.value}=${this.wanted.value.trim() || this.wanted.placeholder}`;
    return this.run({ vary: Object.fromEntries([...this.ranges.children].map(range)), target });
  }

  show({ met, message, set, rows }) {
    const use = () => this.choice.change({ set: { ...this.choice.form.set, ...set } });
    const row = ([key, reading]) => {
      const [value, low, high] = reading.map(writer(key, reading));
      return h("p", `${nameOf(key)}: `, h("b", value), ` (${low} to ${high}), on fresh dice.`);
    };
    const values = Object.entries(set).map(([name, value]) => h("span.chip.gold", `${name} = ${value}`));
    redraw(this.result, h(`.notice${met ? ".good" : ""}`, h("strong", message), Object.entries(rows).map(row), h(".row", values, button("", "check", "Use these values", use))));
  }
}
