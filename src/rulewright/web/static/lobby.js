// One game's page: its rules in words, and all that can be chosen before play.
import { addressOf } from "./address.js";
import { Choice, ruleBook } from "./choice.js";
import { h, redraw } from "./kit.js";
import { follow } from "./live.js";
import { Parameters } from "./parameters.js";
import { button, cover, enter, field, finder, heading, main } from "./shell.js";

export default async function lobby(name) {
  const [head, seats, rules] = [h("header.card.banner"), h(".fields"), h(".rules")];
  const findRule = finder("Find a rule", () => rules.children);
  const rulesCard = h("section.card.pad", h("header.split", h("h2", "Rules"), findRule), rules);

  function drawn() {
    const { about } = choice;
    redraw(head, h("div", h("h1", about.title), h("p", about.summary), h("small", `Outcomes: ${about.outcomes.join(", ")}.`)), cover(about));
    redraw(seats, choice.fields());
    redraw(rules, ruleBook(about.book));
    rulesCard.hidden = !rules.children.length;
    findRule.apply();
    parameters.draw();
  }

  const choice = new Choice(name, { humans: true, drawn });
  const parameters = new Parameters(choice);
  const typeSeed = () => {
    choice.form.seed = seed.value;
    choice.remember();
  };
  const seed = h("input", { inputmode: "numeric", placeholder: "drawn afresh", value: choice.form.seed, oninput: typeSeed });
  const start = button(".primary.wide", "play", "Start", async () => {
    if (!/^\d*$/.test(seed.value.trim())) throw new Error("The seed must be a whole number.");
    await choice.describe(); // A value that was just typed may change the number of seats.
    await enter("play", "plays", { ...choice.form, seed: seed.value.trim() || null });
  });

  await choice.describe();
  const toBalance = () => location.assign(addressOf("balance", { ...choice.form, seed: null }));
  heading([[choice.about.title]], button("", "sliders", "Balance", toBalance));
  redraw(
    main,
    h(
      ".lobby",
      head,
      h("section.card.pad.start", h("h2", "New game"), seats, field("Seed", seed), start),
      h(".stack", rulesCard, h("section.card.pad", h("header.split", h("h2", "Parameters"), parameters.finder), parameters.strays, parameters.element)),
    ),
  );
  follow(choice.about.name, () => choice.describe());
}
