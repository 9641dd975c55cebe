// Finds the code that draws a game: its own, or the plain view.
import { capital, h, icon, redraw, toast } from "./kit.js";
import { gamePath, site } from "./shell.js";

/** What a seat is called: by its player, unless several have that name. */
export function seatNames({ seats, players }, you = null) {
  const shared = (name) => players.filter((other) => other === name).length > 1;
  return players.map((name, seat) => (seat === you ? "You" : shared(name) || name === "human" ? capital(seats[seat]) : name));
}

export function verdict(end, names, you = null) {
  if (end.winner === null) return { draw: "A draw", lost: "Lost", unfinished: "Unfinished" }[end.outcome] ?? capital(end.outcome);
  return end.winner === you ? "You win" : names.length > 1 ? `${names[end.winner]} wins` : "Won";
}

export async function mountBoard(root, about, act = () => toast("This is only for watching.")) {
  const own = Object.hasOwn(site.pages, about.game) && site.pages[about.game];
  const address = `${gamePath(about.game)}/page`;
  const styled =
    own.css &&
    new Promise((done) => document.head.append(h("link", { rel: "stylesheet", href: `${address}.css`, onload: done, onerror: done })));
  const [code] = await Promise.all([import(own ? `${address}.js` : "./plain.js"), styled]);
  const names = seatNames(about, about.humans?.length === 1 ? about.humans[0] : null);
  const { game, seats, players, setup } = about;
  return Object.assign(code.default(root, { game, seats, players, setup, names, act }), { names });
}

/** A card beside the board that answers the latest question, until it is closed. */
export function answerCard() {
  const element = h("section.card.answer", { hidden: true, "aria-live": "polite" });
  element.show = (title, ...content) => {
    const close = h("button.quiet.square", { "aria-label": "Close", onclick: () => (element.hidden = true) }, icon("close"));
    redraw(element, h("header.split", h("h2", title), close), h(".body", content));
    element.hidden = false;
    element.scrollIntoView({ block: "nearest" });
  };
  return element;
}

export const changedParameters = ({ changed }) =>
  Object.entries(changed).map(([name, value]) => h("span.chip", `${name} = ${value}`));
