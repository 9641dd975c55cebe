// A replay's slider with its marked moments, and the graph of the winning chance.
import { drawChart, roundTicks } from "./chart.js";
import { capital, h, icon, percent, redraw, seatColour } from "./kit.js";
import { axisFor } from "./readings.js";
import { failure, Feed } from "./shell.js";

const PICTURES = { death: "skull", swing: "bolt", difference: "branch", blunder: "close", turn: "chart" };

class Chances {
  constructor(timeline, path) {
    Object.assign(this, { timeline, feed: new Feed(`${path}/chances`), plot: h(".plot"), state: h("div"), moments: h(".moments") });
    this.element = h("details.card.study", { ontoggle: () => this.ask() }, h("summary", h("h2", "Winning chance, turning points and blunders")), h(".stack", this.plot, this.moments, this.state));
    this.plot.addEventListener("click", (event) => this.x && timeline.seek((event.clientX - this.plot.getBoundingClientRect().left - this.x(0)) / (this.x(1) - this.x(0))));
  }

  clear() {
    this.feed.stop();
    this.x = null;
    for (const part of [this.plot, this.moments, this.state]) redraw(part);
    this.timeline.mark([]);
  }

  async ask() {
    this.clear();
    if (!this.element.open) return;
    redraw(this.state, h("p.working", "Judging each position. The game may have to be compiled and solved first."));
    try {
      for await (const line of this.feed.lines({})) if (line.values) this.show(line);
    } catch (error) {
      redraw(this.state, failure("No graph", error.message));
    }
  }

  /** `values` has a row for each step, with a figure for each seat. */
  show({ values, moments, scored, note }) {
    const { seats, turns } = this.timeline.about;
    const last = turns.length - 1;
    const across = [...roundTicks(0, last).filter((step) => Number.isInteger(step) && step < 0.9 * last), last].map((step) => [step, step ? `turn ${turns[step]}` : "start"]);
    const points = (seat) => values.map((row, x) => ({ x, y: row[seat], ...(moments.some((each) => each.step === x && each.seat === seat) && { radius: 5 }) }));
    const moment = ({ step, seat, kind, text }) => h(`button.moment.${kind}`, { onclick: () => this.timeline.seek(step) }, h("i.dot", { style: { "--seat": seatColour(seat) } }), `Turn ${turns[step]}: ${text}`);
    const series = seats.map((_, seat) => ({ colour: seatColour(seat), points: points(seat) }));
    this.x = drawChart(this.plot, { label: note, across, up: axisFor(scored ? "payoff " : "outcome ", values), series, height: 190 });
    this.plot.append((this.cursor = h("i.cursor")));
    this.point(this.timeline.slider.valueAsNumber);
    redraw(this.moments, moments.map(moment));
    redraw(this.state, h("small", seats.map((name, seat) => h("span.key", h("i.dot", { style: { "--seat": seatColour(seat) } }), capital(name))), note));
    this.timeline.mark(moments);
  }

  point(step) {
    if (this.x) this.cursor.style.setProperty("left", `${this.x(step)}px`);
  }
}

export class Timeline {
  constructor(path, seek) {
    Object.assign(this, { seek, marks: h(".marks") });
    this.slider = h("input", { type: "range", min: 0, value: 0, "aria-label": "Step", oninput: () => seek(this.slider.valueAsNumber) });
    this.element = h(".timeline", this.marks, this.slider);
    this.chances = new Chances(this, path);
  }

  lay(about) {
    this.about = about;
    this.slider.max = about.turns.length - 1;
    this.chances.ask();
  }

  share(step) {
    return percent(step / (Number(this.slider.max) || 1), 2);
  }

  /** One mark for a step, which tells of all that happened in it. */
  mark(more) {
    const { marks, differing, turns } = this.about;
    const all = [differing && { ...differing, kind: "difference", text: "the first event that differs" }, ...marks.filter(({ kind }) => kind === "death"), ...more, ...marks];
    const mark = ([step, here]) => {
      const title = `Turn ${turns[step]}: ${[...new Set(here.map(({ text }) => text))].join("; ")}`;
      return h(`button.${here[0].kind}`, { title, "aria-label": title, style: { left: this.share(step) }, onclick: () => this.seek(step) }, icon(PICTURES[here[0].kind]));
    };
    redraw(this.marks, [...Map.groupBy(all.filter(Boolean), ({ step }) => step)].sort(([one], [other]) => one - other).map(mark));
  }

  point(step) {
    this.slider.value = step;
    this.slider.style.setProperty("--share", this.share(step));
    this.chances.point(step);
  }
}
