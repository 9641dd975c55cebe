// The frame around every screen, and the way to the server.
import { h, icon, redraw, sleep, toast } from "./kit.js";

export const main = document.getElementById("main");
const [, screen, name] = location.pathname.split("/");
/** A guest has a seat's secret link, and can reach nothing else. */
export const guest = screen === "seat";
export const sitePath = guest ? `seats/${name}/site` : "site";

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
  if (guest && response.status === 429) return sleep(1000).then(() => send(path, body, options));
  const { error } = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  throw Object.assign(new Error(error), { status: response.status });
}

export const api = async (...request) => (await send(...request)).json();
export const site = await api(sitePath);

/** Answers that come line by line. The server ends the older request as soon as it has a newer one. */
export class Feed {
  constructor(path) {
    Object.assign(this, { path, panel: `${Math.random()}`, number: 0 });
  }

  /** Nothing of an older request is passed on, not even its failure. */
  async *lines(body) {
    const number = ++this.number;
    this.aborter = new AbortController();
    try {
      const response = await send(this.path, { ...body, panel: this.panel, number }, { signal: this.aborter.signal });
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      for (let rest = "", read; !(read = await reader.read()).done; ) {
        const whole = (rest + read.value).split("\n");
        rest = whole.pop();
        for (const line of whole.map((each) => JSON.parse(each))) {
          if (line.error) throw new Error(line.error);
          if (number === this.number) yield line;
        }
      }
    } catch (error) {
      if (number === this.number) throw error;
    }
  }

  stop() {
    this.number++;
    this.aborter?.abort();
  }
}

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

/** Text to take away. It is selected too, for a browser that does not let a page copy. */
export function copyable(label, text) {
  const code = h("code", { "aria-label": label }, text);
  const copy = async () => {
    getSelection().selectAllChildren(code);
    await navigator.clipboard.writeText(text);
    toast("Copied.");
  };
  return h(".copyable", code, button(".square", "copy", `Copy ${label}`, copy, { title: "Copy" }));
}

export function saveFile(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
}

/** A search box. `changed` gets a test of whether a text holds all its words. */
export function searchBox(label, changed) {
  const words = () => box.value.toLowerCase().split(/[\s_.]+/);
  const apply = () => changed((text) => words().every((word) => text.toLowerCase().includes(word)), box.value.trim());
  const box = h("input", { type: "search", placeholder: label, "aria-label": label, "data-key": label, oninput: apply });
  return Object.assign(box, { apply });
}

/** A search box that hides the elements whose text lacks its words. */
export const finder = (label, elements) =>
  searchBox(label, (holds) => {
    for (const element of elements()) element.hidden = !holds(element.textContent);
  });

export function chooseFile(accept, then) {
  const onchange = () => then(input.files[0]).catch((error) => toast(error.message));
  const input = h("input", { type: "file", accept, onchange });
  input.click();
}

export const failure = (title, text) => h(".notice.bad", { role: "alert" }, h("strong", title), h("pre", text));
