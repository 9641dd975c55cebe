// The race to the goal: each seat's banked score, the pot on top of the mover's, and the die.
import { clamp, h, kbd, keys, percent, redraw, seatColour } from "/static/kit.js";
import { diceTray } from "/static/pieces.js";

const [ROLL, HOLD] = [0, 1];

export default function race(root, { names, act, flipped }) {
  const [lanes, pot, tray] = [h(".card.pig-lanes"), h(".fact"), diceTray()];
  const choice = (option, label) => h("button.choice", { "aria-label": label, onclick: () => act({ option }) }, h("span", label), kbd(option + 1));
  const menu = h(".plain-menu", choice(ROLL, "Roll"), choice(HOLD, "Hold"));
  redraw(root, lanes, h(".card.pig-table", tray, pot), menu);
  const press = (option) => () => !menu.hidden && act({ option });
  keys({ 1: press(ROLL), r: press(ROLL), 2: press(HOLD) });

  return {
    draw({ view, seat, end, dice, leap }) {
      const share = (points) => percent(clamp(points / view.goal, 0, 1), 1);
      const lane = (score, place) => {
        const risked = place === view.mover ? view.pot : 0;
        return h(
          ".pig-lane",
          { style: { "--seat": seatColour(place), "--banked": share(score), "--risked": share(score + risked) }, classes: { active: place === view.mover } },
          h("header", h("h3", names[place]), h("span", h("b", score), risked > 0 && h("em", ` + ${risked}`), ` of ${view.goal}`)),
          h(".pig-track", h("i"), h("b")),
        );
      };
      const all = view.scores.map(lane);
      redraw(lanes, flipped ? all.reverse() : all);
      tray.show(dice, leap);
      redraw(pot, !end && [h("h4", "pot"), h("span.value", view.pot), h("small", dice?.[0]?.[0] === 1 ? "A 1: the pot is lost." : " ")]);
      menu.hidden = seat === null || !!end;
      [...menu.children].forEach((button, option) => button.classList.toggle("refused", !view.options.some(([each]) => each === option)));
      return dice?.[0]?.[0] === 1 ? 1100 : 650;
    },
  };
}
