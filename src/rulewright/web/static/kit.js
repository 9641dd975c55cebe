// What every screen, and every game's own page, is built with. Strings always become text, never markup.
import { ICONS } from "./icons.js";

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const [key, part] of Object.entries(value)) element.style.setProperty(key, part);
    else if (name === "classes") for (const [key, on] of Object.entries(value)) element.classList.toggle(key, !!on);
    else if (name.startsWith("aria-") && value != null) element.setAttribute(name, value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");

function maker(create) {
  return (selector, ...rest) => {
    const [tag, ...classes] = selector.split(".");
    const element = create(tag || "div");
    if (classes.length) element.classList.add(...classes);
    return fill(element, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
  };
}

/** `h("button.primary", {onclick}, "Play")`. The attributes `style` and `classes` take objects. */
export const h = maker((tag) => document.createElement(tag));
export const svg = maker((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICONS[name] ?? name }));

/** Replaces an element's children. The focus stays on whatever has the same `data-key`. */
export function redraw(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...present(children));
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  return element;
}

export const kbd = (key) => h("kbd", { "aria-hidden": true }, key);
export const seatColour = (seat) => `var(--seat-${seat % 8})`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
export const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

/** Whether the user has asked for no motion. Pauses for effect are then left out too. */
export const still = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

export function animate(element, frames, timing) {
  if (!still()) element.animate(frames, timing);
}

/** A word that rises from a spot and fades, such as the damage of a blow. `kind` is bad, good or plain. */
export function float(parent, text, kind, delay = 0, style = {}) {
  const word = h(`span.float.${kind}`, { "aria-hidden": true, style: { "animation-delay": `${delay}ms`, ...style } }, text);
  parent.append(word);
  setTimeout(() => word.remove(), delay + 1400);
}

/** A bar that slides to each new value. */
export function meter(label, colour) {
  const element = h(".meter", { role: "meter", "aria-label": label, style: { "--fill": colour } }, h("i.lag"), h("i"));
  element.show = (value, most) => {
    element.style.setProperty("--share", percent(clamp(value / most, 0, 1), 1));
    return fill(element, { "aria-valuemin": 0, "aria-valuenow": clamp(value, 0, most), "aria-valuemax": most }, []);
  };
  return element;
}

let toastTimer;
/** It is shown afresh each time, which puts it above any dialog. */
export function toast(text) {
  const element = document.getElementById("toast");
  element.textContent = text;
  element.togglePopover(false);
  element.togglePopover(true);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.togglePopover(false), 3000 + 40 * text.length);
}

let keysSignal;
/** The shortcuts that `build` sets up end when the signal is aborted. */
export function withKeysUntil(signal, build) {
  keysSignal = signal;
  try {
    return build();
  } finally {
    keysSignal = undefined;
  }
}

/**
 * Shortcuts, by `event.key` in lower case. They give way to fields, to dialogs and to the browser's own.
 * A key that is held down counts once, unless `repeats`.
 */
export function keys(handlers, { repeats = false } = {}) {
  const pressed = (event) => {
    const key = event.key.toLowerCase();
    const within = (selector) => event.target.closest?.(selector);
    const taken =
      within("dialog, select, textarea, input:not([type=range], [type=checkbox], [type=radio])") ||
      (within("input[type=range], input[type=radio]") && /^(arrow|home|end|page)/.test(key)) ||
      (within("button, a, summary, input[type=checkbox]") && (key === "enter" || key === " "));
    if (taken || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(handlers, key)) return;
    if ((event.repeat && !repeats) || handlers[key](event) !== false) event.preventDefault();
  };
  document.addEventListener("keydown", pressed, { signal: keysSignal });
}
