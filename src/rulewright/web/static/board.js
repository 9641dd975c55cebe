// Finds the code that draws a game, its own or the generic page, and holds what stands around any board.
import { capital, count, h, icon, redraw, seatColour, toast, withKeysUntil } from "./kit.js";
import { site } from "./shell.js";

const UNWON = { draw: "A draw", lost: "Lost", unfinished: "Unfinished" };
const mounted = new WeakMap();
const sheets = new Map();

/** What a seat is called: by its player, unless several have that name. */
export function seatNames({ seats, players }, you = null) {
  const shared = (name) => players.filter((other) => other === name).length > 1;
  return players.map((name, seat) => (seat === you ? "You" : shared(name) || name === "human" ? capital(seats[seat]) : name));
}

/** A side with a name of its own, such as blue, wins under that name. */
export function verdict({ winners, outcome, payoffs }, about, you = null) {
  const { seats } = about;
  const names = seats[0] === "first" ? seatNames(about, you) : seats.map((name, seat) => (seat === you ? "You" : capital(name)));
  if (seats.length === 1 && payoffs) return `Payoff ${number(payoffs[0])}`;
  if (!winners.length) return Object.hasOwn(UNWON, outcome) ? UNWON[outcome] : capital(outcome);
  if (winners.length > 1) return `${new Intl.ListFormat("en").format(winners.map((seat) => names[seat]))} share the win`;
  return winners[0] === you ? "You win" : seats.length > 1 ? `${names[winners[0]]} wins` : "Won";
}

const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 4 }).replace("-", "−");

/** Why and when it ended, and each seat's payoff. */
export function endingDetails({ reason, turns, payoffs }, about, you = null) {
  const names = seatNames(about, you);
  const payoff = (value, seat) => h("span.chip", h("i.dot", { style: { "--seat": seatColour(seat) } }), names[seat], h("b", number(value)));
  return [h("small", reason ? `${capital(reason)}, after` : "After", ` ${count(turns, "turn")}.`), payoffs?.length > 1 && h(".row.payoffs", h("small", "Payoffs:"), payoffs.map(payoff))];
}

function styleSheet(href) {
  if (!sheets.has(href)) sheets.set(href, new Promise((done) => document.head.append(h("link", { rel: "stylesheet", href, onload: done, onerror: done }))));
  return sheets.get(href);
}

/** Gives a function that draws the game afresh in `root`, in place of whatever was there. */
export async function boardMaker(game) {
  const own = Object.hasOwn(site.pages, game) && site.pages[game];
  const [code] = await Promise.all([import(own ? `${own.address}.js` : "./plain.js"), own.css && styleSheet(`${own.address}.css`)]);
  return (root, about, act = () => toast("This is only for watching.")) => {
    unmountBoard(root);
    mounted.set(root, new AbortController());
    const names = seatNames(about, about.you ?? null);
    const { summary, seats, players, setup, flipped = false } = about;
    return Object.assign(withKeysUntil(mounted.get(root).signal, () => code.default(root, { game, summary, seats, players, setup, flipped, names, act })), { names });
  };
}

export const mountBoard = async (root, about) => (await boardMaker(about.game))(root, about);

export function unmountBoard(root) {
  mounted.get(root)?.abort();
  root.replaceChildren();
}

/** A card beside the board that answers the latest question, until it is closed. */
export function answerCard() {
  const element = h("section.card.answer", { hidden: true, "aria-live": "polite" });
  element.clear = () => (redraw(element).hidden = true);
  element.show = (title, ...content) => {
    const close = h("button.quiet.square", { "aria-label": "Close", onclick: element.clear }, icon("close"));
    redraw(element, h("header.split", h("h2", title), close), h(".body", content));
    element.hidden = false;
    element.scrollIntoView({ block: "nearest" });
  };
  return element;
}

export const changedParameters = ({ changed }) =>
  Object.entries(changed).map(([name, value]) => h("span.chip", `${name} = ${value}`));

export const playsDifferently = (text, ...buttons) =>
  h(".notice.difference", { role: "status" }, h("strong", "Today's rules play this game differently"), h("pre", text), h(".row", buttons));
