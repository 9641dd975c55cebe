// One game's page: its rules in words, and all that can be chosen before play.
import { Choice, finder, playerFields, ruleBook } from "./choice.js";
import { h, icon, redraw, toast } from "./kit.js";
import { button, cover, enter, field, heading, main, select } from "./shell.js";

function parameter(choice, name, { value, default: usual, least, most, doc }) {
  const change = (chosen) => choice.attempt({ set: { ...choice.form.set, [name]: chosen } }, toast);
  const named = choice.about.choices[name];
  const control = named
    ? select(name, Object.entries(named).map(([word, number]) => [`${number}`, word.toLowerCase()]), `${value}`, change)
    : h("input", { type: "number", value, min: least, max: most, "aria-label": name, "data-key": name, onchange: (event) => change(event.target.value) });
  return h("label.parameter", { classes: { changed: value !== usual } }, h("span", h("code", name), h("small", doc, value !== usual && ` Usually ${usual}.`)), control);
}

export default async function lobby(name) {
  const [head, seats, rules, parameters] = [h("header.card.banner"), h(".fields"), h(".rules"), h(".parameters")];
  const findRule = finder("Find a rule", () => rules.children);
  const findParameter = finder("Find a parameter", () => parameters.children);
  const seed = h("input", { inputmode: "numeric", placeholder: "drawn afresh" });
  const rulesCard = h("section.card.pad", h("header.split", h("h2", "Rules"), findRule), rules);
  const start = button(".primary.wide", "play", "Start", async () => {
    await pending;
    if (!/^\d*$/.test(seed.value.trim())) throw new Error("The seed must be a whole number.");
    await enter("play", "plays", { ...choice.form, seed: seed.value.trim() || null });
  });

  let pending;
  const choice = new Choice(name, true, () => {
    const { about, form } = choice;
    heading([[about.title]], h("a.button", { href: `/balance/${encodeURIComponent(about.name)}` }, icon("sliders"), "Balance"));
    redraw(head, h("div", h("h1", about.title), h("p", about.summary), h("small", `Outcomes: ${about.outcomes.join(", ")}.`)), cover(about));
    redraw(seats, playerFields(about, form.players, true), choice.setupFields(toast));
    redraw(rules, ruleBook(about.rules));
    rulesCard.hidden = !rules.children.length;
    redraw(parameters, Object.entries(about.params).map((each) => parameter(choice, ...each)));
    findRule.apply();
    findParameter.apply();
  });
  // A click on Start ends the editing of a parameter, and must wait for that change.
  const attempt = choice.attempt.bind(choice);
  choice.attempt = (...request) => (pending = attempt(...request));
  await choice.change();
  redraw(
    main,
    h(
      ".lobby",
      head,
      h("section.card.pad.start", h("h2", "New game"), seats, field("Seed", seed), start),
      h(".stack", rulesCard, h("section.card.pad", h("header.split", h("h2", "Parameters"), findParameter), parameters)),
    ),
  );
}
