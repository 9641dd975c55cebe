// A line chart, as wide as the element that it is drawn in.
import { redraw, svg } from "./kit.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [52, 20, 8, 28];

/** About five round values that cover a range. */
export function roundTicks(least, most) {
  const rough = (most - least || 1) / 4;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((each) => each * unit >= rough);
  const first = Math.floor(least / step);
  return Array.from({ length: Math.max(1, Math.ceil(most / step) - first) + 1 }, (_, place) => Number(((first + place) * step).toPrecision(12)));
}

/**
 * `across` and `up` are ticks, each `[value, text]`, whose ends are the axes' ends. A series has a `colour` and
 * `points`, each `{x, y}` and perhaps `low` and `high`, a `radius` and a `title`. Returns where a value lies across.
 */
export function drawChart(element, { label, across, up, series, height = 220 }) {
  const width = redraw(element, svg("svg.chart")).clientWidth; // An empty element may be hidden.
  const scale = (ticks, from, to) => (value) => from + ((value - ticks[0][0]) / (ticks.at(-1)[0] - ticks[0][0] || 1)) * (to - from);
  const [x, y] = [scale(across, LEFT, width - RIGHT), scale(up, height - BOTTOM, TOP)];
  const level = (value) => svg("line.grid", { x1: LEFT, x2: width - RIGHT, y1: y(value), y2: y(value) });
  const mark = (point) => [
    point.low !== undefined && svg("line.whisker", { x1: x(point.x), x2: x(point.x), y1: y(point.low), y2: y(point.high) }),
    point.radius > 0 && svg("circle", { cx: x(point.x), cy: y(point.y), r: point.radius }, svg("title", point.title)),
  ];
  const line = ({ colour, points }) =>
    svg("g", { style: { "--seat": colour } }, svg("polyline", { points: points.map((each) => `${x(each.x)},${y(each.y)}`).join(" ") }), points.map(mark));
  redraw(
    element,
    svg(
      "svg.chart",
      { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
      up.map(([value, text]) => [level(value), svg("text", { x: LEFT - 8, y: y(value) + 4, "text-anchor": "end" }, text)]),
      across.map(([value, text]) => svg("text", { x: x(value), y: height - 6, "text-anchor": "middle" }, text)),
      series.map(line),
    ),
  );
  return x;
}
