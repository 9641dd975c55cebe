// A game's events, turn by turn. Any of them can be chosen, to ask why it happened.
import { capital, h, redraw, toast } from "./kit.js";

const LONGEST = 1500;
const DEEPEST = 5;

const changes = (event) =>
  event.changes.length > 0 &&
  h("span.changes", event.changes.map((change) => h("span", `${change.what} `, h("b", `${change.before} → ${change.after}`))));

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
    changes(cause),
    last && h("details", h("summary", `${last.file.split(/[\\/]/).at(-1)}, line ${last.line}`), cause.steps.map(sourceLine)),
  );
}

/** Causes from the first to the last, which is the event asked about, and then what it led to. */
export const explanation = ({ chain, effects }) => [
  h("ol.chain", chain.toReversed().map(link)),
  effects.length > 0 && h("small", "It led to: ", effects.map((each) => (each.type === "rule" ? each.rule : each.text)).join("; "), "."),
];

export class Log {
  constructor(chosen) {
    this.chosen = chosen;
    /** The types of event that are left out unless every detail is asked for. */
    this.quiet = [];
    this.list = h(".log", { role: "log", "aria-label": "Events", "aria-live": "off" });
    this.detailed = h("input", { type: "checkbox", onchange: () => this.show([...this.events.values()], this.fresh) });
    this.element = h("section.card.events", h("header.split", h("h2", "Events"), h("label.check", this.detailed, "every detail")), this.list);
    this.show([]);
  }

  /** Events from number `fresh` on are the latest. */
  show(events, fresh = 0) {
    Object.assign(this, { events: new Map(), turn: null, fresh });
    redraw(this.list, h("p.empty", "Nothing has happened yet. Click any event here to see why it happened."));
    this.add(events);
  }

  add(events) {
    for (const event of events) {
      const parent = this.events.get(event.parent);
      event.depth = parent ? parent.depth + (parent.type !== "rule" && !this.quiet.includes(parent.type)) : 0;
      this.events.set(event.id, event);
      this.events.delete(event.id - LONGEST);
      const idle = (event.type === "rule" && !event.changes.length) || this.quiet.includes(event.type);
      if (idle && !this.detailed.checked) continue;
      if (this.turn === null) this.list.replaceChildren();
      if (event.turn !== this.turn) this.list.append(h("h3", `Turn ${(this.turn = event.turn)}`));
      this.list.append(this.row(event, event.id < this.fresh));
    }
    while (this.list.childElementCount > LONGEST) this.list.firstChild.remove();
    if (events.length) this.list.scrollTop = this.list.scrollHeight;
  }

  row(event, old) {
    const rule = event.type === "rule";
    const onclick = async () => {
      this.list.querySelector("[aria-current]")?.removeAttribute("aria-current");
      row.ariaCurrent = "true";
      await this.chosen(event).catch((error) => toast(error.message));
      const below = row.getBoundingClientRect().bottom - this.list.getBoundingClientRect().bottom;
      if (below > 0) this.list.scrollTop += below + 8;
    };
    const row = h(
      "button.event",
      {
        onclick,
        "data-type": event.type,
        title: rule ? event.text : null,
        classes: { old, cancelled: event.cancelled },
        style: { "--depth": Math.min(event.depth, DEEPEST) },
      },
      h("span.text", rule ? event.rule : capital(event.text)),
      event.cancelled && h("em", " cancelled"),
      changes(event),
    );
    return row;
  }
}
