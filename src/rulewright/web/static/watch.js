// From a figure to a game: looks for the example that the address describes, and opens it in the replay viewer.
import { formInAddress } from "./address.js";
import { h, redraw } from "./kit.js";
import { api, gamePath, heading, main } from "./shell.js";

export default async function watch(game) {
  const query = new URLSearchParams(location.search);
  const wanted = Object.fromEntries(["find", "outcome", "rule", "role"].filter((key) => query.has(key)).map((key) => [key, query.get(key)]));
  heading([[game, gamePath(game)], ["An example"]]);
  redraw(main, h(".narrow", h("p.working", "Looking for such a game. The rules may have to be compiled first.")));
  const { key } = await api("example", { ...formInAddress(game), ...wanted, index: Number(query.get("index")) });
  location.replace(`/replay/${key}`);
}
