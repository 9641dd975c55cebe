// The frame around every screen, and the way to the server.
import { h, icon, redraw, toast } from "./kit.js";

export const main = document.getElementById("main");

export async function send(path, body, options = {}) {
  const posted = body !== undefined && {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: body instanceof Blob ? body : JSON.stringify(body),
  };
  const response = await fetch(`/api/${path}`, { ...posted, ...options }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server does not answer. Is `rulewright serve` running?");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  throw Object.assign(new Error(error), { status: response.status });
}

export const api = async (...request) => (await send(...request)).json();
export const site = await api("site");

export const gamePath = (name) => `/games/${encodeURIComponent(name)}`;
export const cover = (game) =>
  h("img.cover", { alt: "", src: game.cover ? `${gamePath(game.name)}/page.svg` : "/static/cover.svg" });

/** Each crumb is `[text, address]`, and the last needs no address. */
export function heading(crumbs, ...tools) {
  document.title = [...crumbs.map(([text]) => text).reverse(), "rulewright"].join(" · ");
  redraw(
    document.getElementById("crumbs"),
    crumbs.map(([text, href]) => h(href ? "a" : "span", { href }, text)),
  );
  redraw(document.getElementById("tools"), tools);
}

/** A button that shows it is busy while its work goes on, and says why if the work fails. */
export function button(kind, picture, label, work, attributes = {}) {
  const onclick = async () => {
    if (element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    await Promise.resolve()
      .then(work)
      .catch((error) => toast(error.message));
    element.ariaBusy = "false";
  };
  const element = h(`button${kind}`, { onclick, "aria-label": label, ...attributes }, picture && icon(picture), h("span", label));
  return element;
}

/** Asks the server to open something, and goes to its screen. */
export async function enter(screen, path, body) {
  location.assign(`/${screen}/${(await api(path, body)).key}`);
}

export function dialog(title, ...content) {
  const close = h("button.quiet.square", { "aria-label": "Close", onclick: () => element.close() }, icon("close"));
  const element = h("dialog", { "aria-label": title, onclose: () => element.remove() }, h("header", h("h2", title), close), content);
  document.body.append(element);
  element.showModal();
  return element;
}

export function select(label, choices, chosen, onchange) {
  const options = choices.map((each) => (Array.isArray(each) ? each : [each, each]));
  return h(
    "select",
    { "aria-label": label, "data-key": label, onchange: (event) => onchange?.(event.target.value) },
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
}

export const field = (label, ...control) => h("label.field", h("span", label), control);

export function chooseFile(accept, then) {
  const onchange = () => then(input.files[0]).catch((error) => toast(error.message));
  const input = h("input", { type: "file", accept, onchange });
  input.click();
}

export const failure = (title, text) => h(".notice.bad", { role: "alert" }, h("strong", title), h("pre", text));
