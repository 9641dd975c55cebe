// A game's events, turn by turn. Any of them can be chosen, to ask why it happened.
import { capital, h, redraw } from "./kit.js";

const LONGEST = 1500;
const DEEPEST = 5;

const changes = (event) =>
  event.changes.length > 0 &&
  h("span.changes", event.changes.map((change) => h("span", `${change.what} `, h("b", `${change.before} → ${change.after}`))));

/** Causes from the first to the last, which is the event asked about. */
export const chain = (events) =>
  h(
    "ol.chain",
    events.map((event) =>
      h(
        "li",
        { classes: { rule: event.type === "rule" } },
        h("small", event.type === "rule" ? `rule ${event.rule}` : event.type, event.cancelled && ", cancelled"),
        h("span", capital(event.text)),
        changes(event),
      ),
    ),
  );

export class Log {
  constructor(chosen) {
    this.chosen = chosen;
    /** The types of event that are left out unless every detail is asked for. */
    this.quiet = [];
    this.list = h(".log", { role: "log", "aria-label": "Events", "aria-live": "off" });
    const onchange = (event) => this.list.classList.toggle("with-rules", event.target.checked);
    this.element = h(
      "section.card.events",
      h("header.split", h("h2", "Events"), h("label.check", h("input", { type: "checkbox", onchange }), "every detail")),
      this.list,
    );
    this.show([]);
  }

  /** Events from number `fresh` on are the latest. */
  show(events, fresh = 0) {
    this.events = new Map();
    this.turn = null;
    redraw(this.list, h("p.empty", "Nothing has happened yet. Click any event here to see why it happened."));
    this.add(events, fresh);
  }

  add(events, fresh = 0) {
    if (!events.length) return;
    if (this.turn === null) this.list.replaceChildren();
    for (const event of events) {
      const parent = this.events.get(event.parent);
      event.depth = parent ? parent.depth + (parent.type !== "rule" && !this.quiet.includes(parent.type)) : 0;
      this.events.set(event.id, event);
      if (event.turn !== this.turn) this.list.append(h("h3", `Turn ${(this.turn = event.turn)}`));
      this.list.append(this.row(event, event.id < fresh));
    }
    while (this.list.childElementCount > LONGEST) this.list.firstChild.remove();
    this.scroll();
  }

  scroll() {
    this.list.scrollTop = this.list.scrollHeight;
  }

  row(event, old) {
    const rule = event.type === "rule";
    const onclick = () => {
      this.list.querySelector("[aria-current]")?.removeAttribute("aria-current");
      row.ariaCurrent = "true";
      this.chosen(event);
    };
    const row = h(
      "button.event",
      {
        onclick,
        "data-type": event.type,
        title: rule ? event.text : null,
        classes: { old, idle: (rule && !event.changes.length) || this.quiet.includes(event.type), cancelled: event.cancelled },
        style: { "--depth": Math.min(event.depth, DEEPEST) },
      },
      h("span.text", rule ? event.rule : capital(event.text)),
      event.cancelled && h("em", " cancelled"),
      changes(event),
    );
    return row;
  }

  /** The causes of an event, as far as this page was told of them. */
  causes(event) {
    const found = [];
    for (; event; event = this.events.get(event.parent)) found.unshift(event);
    return found;
  }
}
