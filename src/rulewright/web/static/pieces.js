// Dice and cards, for any game's page.
import { capital, h, seatColour, svg } from "./kit.js";

const PIPS = ["", "4", "26", "246", "0268", "02468", "023568"];

/** Pips up to six, and a number on a die with other sides. A face of 0 is a die that has not been thrown. */
export function die(face, sides = 6) {
  const pip = (place) => svg("circle", { cx: 6.5 + 5.5 * (place % 3), cy: 6.5 + 5.5 * Math.floor(place / 3), r: 2.1 });
  const marks = sides === 6 && face <= 6 ? [...PIPS[face]].map(pip) : svg("text", { x: 12, y: 16.5, "text-anchor": "middle" }, face);
  const label = face ? `a ${sides === 6 ? "die" : `d${sides}`} showing ${face}` : "a die not yet thrown";
  return svg("svg.die", { viewBox: "0 0 24 24", role: "img", "aria-label": label, classes: { unthrown: !face } }, svg("rect", { width: 24, height: 24, rx: 5 }), marks);
}

/** The last throw, which is dimmed once a move has been made without one. */
export function diceTray() {
  const element = h(".dice.tray");
  element.show = (dice = [], leap = false) => {
    if (dice.length || leap) element.replaceChildren(...dice.map((roll) => die(...roll)));
    element.classList.toggle("old", !dice.length);
  };
  return element;
}

export function playingCard({ text, suit }, attributes) {
  const red = /[♥♦]|hearts|diamonds/i.test(text);
  const ink = red ? "#c22f3d" : suit === null || /[♠♣]|spades|clubs/i.test(text) ? "#1c1f2b" : `color-mix(in srgb, ${seatColour(suit)} 45%, black)`;
  return h(attributes ? "button.playing-card" : "span.playing-card", { ...attributes, style: { "--ink": ink }, classes: { short: text.length < 4 } }, capital(text).replace(/ (?=-?\d)/g, "\u00a0"));
}

export const cardBack = () => h("span.playing-card.back", { role: "img", "aria-label": "Hidden from you", title: "Hidden from you" }, "?");
