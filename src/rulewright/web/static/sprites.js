// Little figures, facing right. A sprite is a list of `[fill, path]` on a 40 x 56 grid, painted in order.
import { svg } from "./kit.js";

export const [SKIN, STEEL, DARK, WOOD, GOLD, CREAM] = ["#f4cfa8", "#c3cad9", "#1c1f2b", "#a06a3c", "#f2b84b", "#fff3dc"];

export const disc = (x, y, radius) => `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;

export const person = (coat, skin = SKIN) => [
  ["#4a4257", "M14 44h5v11h-6zM21 44h5l1 11h-6z"],
  [coat, "M12 29q0-4 4-4h8q4 0 4 4l2 18H10z"],
  ["#0002", "M12 29q0-4 4-4l-1 22h-5z"],
  [skin, disc(20, 18, 7.5)],
  [DARK, "M19 17h2v3h-2zM24 17h2v3h-2z"],
];

export const sprite = (shapes) =>
  svg("svg.sprite", { viewBox: "0 0 40 56", "aria-hidden": true }, shapes.map(([fill, d]) => svg("path", { d, style: { fill } })));
