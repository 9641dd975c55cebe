// A game's events, turn by turn. Any of them can be chosen, to ask why it happened.
import { capital, h, redraw, toast } from "./kit.js";
import { die } from "./pieces.js";
import { searchBox } from "./shell.js";

const LONGEST = 1500;
const DEEPEST = 5;
const LONG_CHANGE = 48;
const NOTHING_YET = "Nothing has happened yet. Click any event here to see why it happened.";

const sentence = (event) => (event.type === "rule" ? event.rule : capital(event.text || `${event.type}…`));

/** Of a long pile, only what has left it and what has joined it. */
function told({ before, after }) {
  const items = (text) => text.match(/^[({](.*)[)}]$/)?.[1].match(/\([^()]*\)|[^,\s][^,]*/g);
  const [gone, added] = [items(before), items(after)];
  if (!gone || !added || before.length + after.length < LONG_CHANGE) return `${before} → ${after}`;
  const joined = added.filter((item) => !(gone.includes(item) && gone.splice(gone.indexOf(item), 1)));
  return [...gone.map((item) => `−${item}`), ...joined.map((item) => `+${item}`)].join(", ") || "reordered";
}

const changes = (list) =>
  list.length > 0 &&
  h("span.changes", list.map((change) => h("span", `${change.what} `, h("b", told(change)))));

/** One line of a rule as it ran, with the values that it met. */
const sourceLine = ({ source, result, values }) =>
  h(
    ".source",
    h("code", source, result !== null && h("b", ` → ${result}`)),
    Object.entries(values).map(([part, value]) => h("small", `${part} = `, h("b", value))),
  );

function link(cause) {
  const rule = cause.type === "rule";
  const last = cause.steps.at(-1);
  return h(
    "li",
    { classes: { rule } },
    h("small", rule ? `rule ${cause.rule}` : cause.type, cause.held_by && ` of ${cause.held_by}`, cause.cancelled && ", cancelled"),
    cause.text !== cause.rule && h("span", capital(cause.text)),
    changes(cause.changes),
    last && h("details", h("summary", `${last.file.split(/[\\/]/).at(-1)}, line ${last.line}`), cause.steps.map(sourceLine)),
  );
}

/** Causes from the first to the last, which is the event asked about, and then what it led to. */
export const explanation = ({ chain, effects }) => [
  h("ol.chain", chain.toReversed().map(link)),
  effects.length > 0 && h("small", "It led to: ", effects.map((each) => (each.type === "rule" ? each.rule : each.text)).join("; "), "."),
];

export class Log {
  /** `search` looks through more events than the log holds: it gives `{events, total}` for some words. */
  constructor(chosen, search) {
    Object.assign(this, { chosen, search, events: new Map(), rolls: {}, fresh: 0, searches: 0 });
    this.list = h(".log", { role: "log", "aria-label": "Events", "aria-live": "off" });
    this.detailed = h("input", { type: "checkbox", onchange: () => this.box.apply() });
    this.box = searchBox("Search the events", (holds, words) => this.find(holds, words));
    const header = h("header", h(".split", h("h2", "Events"), h("label.check", this.detailed, "every detail")), this.box);
    this.element = h("section.card.events", header, this.list);
    this.suit({});
    this.show([]);
  }

  /** Unless every detail is asked for, a board's `quiet` types of event are left out, and changes that it never `tells`. */
  suit(board, marked) {
    Object.assign(this, { quiet: board.quiet ?? [], tells: (change) => board.tells?.(change) ?? true, marked });
  }

  changesOf(event) {
    return this.detailed.checked || this.searching || event.id === this.marked ? event.changes : event.changes.filter(this.tells);
  }

  get searching() {
    return this.box.value.trim() !== "";
  }

  /** Events from number `fresh` on are the latest. */
  show(events, rolls = {}, fresh = 0) {
    Object.assign(this, { events: new Map(), rolls: {}, fresh });
    if (!(this.searching && this.search)) this.fill([], NOTHING_YET);
    this.add(events, rolls);
  }

  /** An event that the log already has takes the place of that one. */
  add(events, rolls = {}) {
    const again = this.events.has(events[0]?.id);
    Object.assign(this.rolls, rolls);
    for (const event of events) {
      const parent = this.events.get(event.parent);
      event.depth = parent ? parent.depth + (parent.type !== "rule" && !this.quiet.includes(parent.type)) : 0;
      this.events.set(event.id, event);
      this.events.delete(event.id - LONGEST);
    }
    if (this.searching ? !this.search : again) this.box.apply();
    else if (!this.searching) this.append(events.filter((event) => this.isTold(event)));
  }

  isTold(event) {
    const idle = (event.type === "rule" && !this.changesOf(event).length) || this.quiet.includes(event.type);
    return !idle || this.detailed.checked || event.id === this.marked;
  }

  async find(holds, words) {
    const number = ++this.searches;
    const own = [...this.events.values()];
    if (!words) return this.fill(own.filter((event) => this.isTold(event)), NOTHING_YET);
    const matches = (event) => holds([sentence(event), ...event.changes.flatMap(({ what, before, after }) => [what, before, after])].join(" "));
    const { events, total } = this.search ? await this.search(words).catch((error) => toast(error.message) ?? { events: [] }) : { events: own.filter(matches) };
    if (number !== this.searches) return;
    this.fill(events, "No event has these words.");
    if (total > events.length) this.list.append(h("p.empty", `And ${total - events.length} more.`));
    this.list.scrollTop = 0;
  }

  fill(events, otherwise) {
    this.turn = null;
    redraw(this.list, h("p.empty", otherwise));
    this.append(events);
  }

  append(events) {
    for (const event of events) {
      if (this.turn === null) this.list.replaceChildren();
      if (event.turn !== this.turn) this.list.append(h("h3", `Turn ${(this.turn = event.turn)}`));
      this.list.append(this.row(event));
    }
    while (this.list.childElementCount > LONGEST) this.list.firstChild.remove();
    if (events.length) this.list.scrollTop = this.list.scrollHeight;
  }

  row(event) {
    const onclick = async () => {
      this.list.querySelector("[aria-current]")?.removeAttribute("aria-current");
      row.ariaCurrent = "true";
      await this.chosen(event).catch((error) => toast(error.message));
      const below = row.getBoundingClientRect().bottom - this.list.getBoundingClientRect().bottom;
      if (below > 0) this.list.scrollTop += below + 8;
    };
    const marked = event.id === this.marked;
    const row = h(
      "button.event",
      {
        onclick,
        "data-type": event.type,
        title: event.type === "rule" ? event.text : null,
        classes: { old: event.id < this.fresh && !this.searching && !marked, cancelled: event.cancelled, marked },
        style: { "--depth": Math.min(event.depth ?? 0, DEEPEST) },
      },
      marked && h("small", "The first event that differs"),
      h("span.text", sentence(event)),
      this.rolls[event.id]?.map((roll) => die(...roll)),
      event.cancelled && h("em", " cancelled"),
      changes(this.changesOf(event)),
    );
    return row;
  }
}
