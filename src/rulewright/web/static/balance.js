// Balance: sliders, the figures as the compiled engine plays, and the ways to take a setting away.
import { addressOf } from "./address.js";
import { drawChart, roundTicks } from "./chart.js";
import { Choice } from "./choice.js";
import { count, h, icon, redraw } from "./kit.js";
import { follow } from "./live.js";
import { Parameters, span } from "./parameters.js";
import { axisFor, bar, colourOf, kindOf, nameOf, redrawBars, wordOf, writer } from "./readings.js";
import { api, button, copyable, enter, failure, Feed, gamePath, heading, main, saveFile, select, site } from "./shell.js";
import { Roles, Skills, Tuner } from "./studies.js";

class Balance {
  constructor(name) {
    Object.assign(this, { feed: new Feed("balance"), moved: null, points: new Map(), last: null, earlier: null });
    this.choice = new Choice(name, { humans: false, drawn: () => this.draw(), changed: () => this.afresh() });
    this.parameters = new Parameters(this.choice, { slides: true, moved: (parameter) => this.move(parameter) });
    this.studies = [new Roles(this), new Skills(this), new Tuner(this)];
    [this.fields, this.changes, this.command, this.examples] = [h(".fields"), h(".row.changed-list"), h("div"), h(".row.examples")];
    [this.title, this.state, this.figures, this.note] = [h("h2"), h("small", { role: "status" }), h(".figures"), h("small.figures-note")];
    [this.curveTitle, this.plot] = [h("h2"), h("div")];
    const { parameters } = this;
    const reset = button(".quiet", "again", "Reset", () => parameters.putBack(...Object.keys(this.choice.form.set)));
    const ways = h(".row", button(".primary", "play", "Play with these values", () => this.play()), button("", "download", "Save as a setup file", () => this.save()));
    this.element = h(
      ".balance",
      h("section.card.pad.knobs", h("header.split", h("h2", "Parameters"), reset), this.changes, parameters.finder, parameters.strays, parameters.element),
      h(
        ".stack.results",
        h("section.card.pad.seating", this.fields),
        h("section.card.pad.standing", h("header.split", this.title, this.state), this.figures, this.note, this.examples),
        h("section.card.pad.curve", this.curveTitle, this.plot),
        h("section.card.pad", h("h2", "Keep this setting"), ways, this.command),
        this.studies.map((study) => study.element),
      ),
    );
  }

  async open() {
    await this.choice.describe();
    const { title, name } = this.choice.about;
    heading([[title, gamePath(name)], ["Balance"]]);
    redraw(main, this.element);
    this.afresh();
    new ResizeObserver(() => this.drawCurve()).observe(this.curveTitle);
    follow(name, () => this.renew());
  }

  /** The form as the server takes it. */
  get form() {
    return { ...this.choice.form, seed: null };
  }

  example(wanted) {
    return addressOf("watch", this.form, wanted);
  }

  async play() {
    await this.choice.describe();
    await enter("play", "plays", { ...this.form, players: ["human", ...this.form.players.slice(1)] });
  }

  async save() {
    saveFile(`${this.form.game}-setup.toml`, (await api("setup-file", this.form)).text);
  }

  draw() {
    const { about, form } = this.choice;
    const changed = Object.keys(form.set).filter((name) => name in about.params && about.params[name].value !== about.usual[name]);
    const change = (name) => button(".chip.gold", "close", `${name}: ${about.usual[name]} → ${about.params[name].value}`, () => this.parameters.putBack(name), { title: "Put it back" });
    const link = (text, wanted) => h("a.button", { href: this.example(wanted) }, icon("play"), text);
    const watchRule = (rule) => rule && location.assign(this.example({ find: "rule", rule }));
    this.title.textContent = about.onlyScored ? "Mean payoff" : about.scored ? "Payoffs and wins" : "Who wins";
    redraw(this.fields, this.choice.fields());
    redraw(this.changes, changed.length ? changed.map(change) : h("small", "Nothing has been changed."));
    redraw(this.command, copyable("the simulate command", about.command));
    redraw(
      this.examples,
      link("The longest game", { find: "longest" }),
      link("The shortest", { find: "shortest" }),
      changed.length > 0 && link("One that the change decided", { find: "changed" }),
      about.acting.length > 0 && select("A game that a rule decided", [["", "One decided by…"], ...about.acting], "", watchRule),
    );
    this.parameters.draw();
    for (const study of this.studies) study.draw();
  }

  /** A file was saved. What was on the screen is from now on only what the new figures are compared with. */
  async renew() {
    this.earlier = this.last && { ...this.last, files: site.saved };
    this.figures.replaceChildren();
    this.wait(false);
    this.afresh();
    await this.choice.describe();
    this.beginCurve(); // A figure that came sooner was put at the parameter's old default.
    this.drawCurve();
  }

  afresh() {
    this.points.clear();
    this.drawCurve();
    this.ask();
  }

  valueOf(name, { set }) {
    return Number(set[name] ?? this.choice.about.usual[name]);
  }

  beginCurve(name = this.moved) {
    this.moved = name;
    this.points = new Map(this.current ? [[this.valueOf(name, this.current.form), this.current.readings]] : []);
  }

  move(name) {
    if (this.moved !== name) this.beginCurve(name);
    if (JSON.stringify(this.form) !== this.asked) this.ask();
  }

  async ask() {
    const form = structuredClone(this.form);
    const before = this.earlier?.asked === (this.asked = JSON.stringify(form)) ? this.earlier : null;
    this.current = null;
    this.element.dataset.state = "asking";
    for (const study of this.studies) study.outdate();
    try {
      for await (const line of this.feed.lines({ ...form, before: before?.readings })) {
        if (line.readings) this.show(line, form, before);
        else this.wait(line.outdated);
      }
    } catch (error) {
      redraw(this.state);
      redraw(this.note);
      redraw(this.figures, failure("No figures", error.message));
      this.element.dataset.state = "failed";
    }
  }

  wait(outdated) {
    if (outdated) {
      // News of the save will ask again, unless the save has been undone by then.
      const { number } = this.feed;
      this.figures.replaceChildren();
      setTimeout(() => number === this.feed.number && this.ask(), 1000);
    }
    if (!this.figures.children.length) redraw(this.note);
    redraw(this.state, h("span.working", "Compiling the rules, if they are new"));
  }

  show({ readings, changes, games, turns, engine, done }, form, before) {
    const { seats, onlyScored } = this.choice.about;
    this.last = this.current = { readings, form, asked: this.asked };
    if (this.moved) this.points.set(this.valueOf(this.moved, form), readings);
    const payoffs = Object.keys(readings).filter((key) => kindOf(key) === "payoff").flatMap((key) => [...readings[key], changes[key]?.before[0] ?? 0]);
    const row = ([key, reading]) => {
      const own = kindOf(key) === "payoff" ? { ends: [Math.min(...payoffs, 0), Math.max(...payoffs, 0)], even: 0 } : { even: seats.length > 1 ? 1 / seats.length : 0.5 };
      const wanted = kindOf(key) === "payoff" ? onlyScored && {} : reading[0] > 0 && { outcome: wordOf(key) };
      const href = wanted && addressOf("watch", form, { find: "typical", ...wanted });
      return bar(key, reading, { ...own, href, colour: colourOf(key, seats), note: form.players[seats.indexOf(wordOf(key))], change: changes[key] });
    };
    redrawBars(this.figures, Object.entries(readings).map(row));
    const whose = form.preset ? "preset's" : form.setup || form.upload ? "setup's" : "usual";
    const compared = before ? ` Compared with before you saved ${before.files.join(", ") || "the rules"}.` : ` Compared with the ${whose} values.`;
    redraw(this.note, `${turns.toFixed(1)} turns a game. Brackets are 95% intervals.`, Object.keys(changes).length > 0 && compared);
    redraw(this.state, `${count(games, "game")}, ${engine}${done ? "" : "…"}`);
    this.drawCurve();
    this.element.dataset.state = done ? "done" : "sharpening";
  }

  drawCurve() {
    const { about, form } = this.choice;
    const tried = [...this.points].sort(([one], [other]) => one - other);
    const [key] = Object.keys(tried[0]?.[1] ?? {});
    if (!key || !(this.moved in about.params)) {
      this.curveTitle.textContent = "The curve";
      return redraw(this.plot, h("p", "Move a slider. Each value that you try leaves a point here."));
    }
    const readings = tried.filter(([, each]) => key in each).map(([value, each]) => [value, each[key]]);
    const point = ([x, [y, low, high]]) => ({ x, y, low, high, radius: x === this.valueOf(this.moved, form) ? 6 : 3.5, title: `${x}: ${writer(key, [y, low, high])(y)}` });
    const points = readings.map(point);
    const values = [...span(about.params[this.moved]), ...this.points.keys()];
    this.curveTitle.textContent = `${nameOf(key)}, by ${this.moved}`;
    drawChart(this.plot, {
      label: points.map(({ title }) => title).join(", "),
      across: roundTicks(Math.min(...values), Math.max(...values)).map((value) => [value, Number.isInteger(value) ? `${value}` : ""]),
      up: axisFor(key, readings.map(([, reading]) => reading)),
      series: [{ colour: colourOf(key, about.seats), points }],
    });
  }
}

export default (name) => new Balance(name).open();
