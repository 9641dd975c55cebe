// Figures with their intervals, as the server sends them: `[value, low, high]`, named by a kind and a word.
import { roundTicks } from "./chart.js";
import { capital, clamp, h, icon, percent, seatColour } from "./kit.js";

const NO_SEAT = "#8b93a9";
const minus = (text) => text.replace("-", "−");

export const kindOf = (key) => key.slice(0, key.indexOf(" "));
export const wordOf = (key) => key.slice(key.indexOf(" ") + 1);
const isRate = (key) => kindOf(key) !== "payoff";

/** Only as many digits as the interval deserves. */
export function writer(key, [, low, high]) {
  const width = high - low;
  if (isRate(key)) return (value) => minus(percent(value, width > 0.1 ? 0 : width > 0.005 ? 1 : 2));
  return (value) => minus(value.toFixed(width ? clamp(1 - Math.floor(Math.log10(width)), 0, 5) : 2));
}

export const nameOf = (key) => `${capital(wordOf(key))}${isRate(key) ? "" : "'s payoff"}`;

export function colourOf(key, seats) {
  const seat = seats.length === 1 && key === "outcome won" ? 0 : seats.indexOf(wordOf(key));
  return seat < 0 || kindOf(key) === "ending" ? NO_SEAT : seatColour(seat);
}

/** Ticks that cover some readings of one kind. */
export function axisFor(key, readings) {
  if (isRate(key)) return [0, 0.25, 0.5, 0.75, 1].map((rate) => [rate, percent(rate)]);
  return roundTicks(Math.min(...readings.flat()), Math.max(...readings.flat())).map((value) => [value, minus(`${value}`)]);
}

function comparison(key, { before, difference }) {
  const [value, low, high] = difference;
  const signed = (each) => `${each > 0 ? "+" : ""}${writer(key, difference)(each).replace("%", "")}`;
  const clear = low > 0 || high < 0;
  return h(
    "small.comparison",
    { classes: { clear } },
    `was ${writer(key, before)(before[0])}: `,
    h("b", signed(value), isRate(key) && " points"),
    ` (${signed(low)} to ${signed(high)})${clear ? "" : ", which may be chance"}`,
  );
}

/** One figure as a bar. `ends` are those of its track, `even` a tick on it, and `href` leads to a game that shows it. */
export function bar(key, reading, { colour, note, change, href, ends = [0, 1], even = 0.5 }) {
  const write = writer(key, reading);
  if (change?.before[0] === 0 && reading[0] === 0) change = null;
  const along = (value) => percent(clamp((value - ends[0]) / (ends[1] - ends[0] || 1), 0, 1), 2);
  const [value, low, high] = reading;
  const style = { "--seat": colour, "--from": along(Math.min(0, value)), "--to": along(Math.max(0, value)), "--low": along(low), "--high": along(high), "--even": along(even) };
  return h(
    ".figure",
    { style, classes: { minor: colour === NO_SEAT }, [`data-${kindOf(key)}`]: wordOf(key) },
    h("span", h("b", nameOf(key)), note && h("small", note)),
    h("strong", write(value)),
    h("small.interval", `${write(low)} to ${write(high)}`),
    href ? h("a.button.quiet.square", { href, "data-key": key, title: "Watch a typical game", "aria-label": `Watch a typical game: ${wordOf(key)}` }, icon("play")) : h("i"),
    h(".track", h("i"), h("b"), change && h("u", { style: { left: along(change.before[0]) } })),
    change && comparison(key, change),
  );
}

/** Redraws rows many times a second. A row's link stays the same element, since a click needs it to outlast the press. */
export function redrawBars(element, rows) {
  const identity = (row) => `${row.firstChild.textContent} ${row.querySelector("a")?.href}`;
  const same = `${rows.map(identity)}` === `${[...element.children].map(identity)}`;
  if (!same) return element.replaceChildren(...rows);
  rows.forEach((row, place) => {
    const old = element.children[place];
    const [link, parts] = [old.children[3], [...row.children]];
    old.style.cssText = row.style.cssText;
    for (const child of [...old.children]) if (child !== link) child.remove();
    link.before(...parts.slice(0, 3));
    link.after(...parts.slice(4));
  });
}
