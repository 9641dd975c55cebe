import "./clicks.js";
import { h, redraw } from "./kit.js";

const SCREENS = { "": "home", games: "lobby", play: "play", seat: "play", replay: "review", balance: "balance", watch: "watch", contest: "contest", final: "final" };
const [, screen, name = ""] = location.pathname.split("/");

document.body.dataset.screen = SCREENS[screen];
try {
  await (await import(`./${SCREENS[screen]}.js`)).default(decodeURIComponent(name));
} catch (error) {
  const notice = h(".notice.bad", { role: "alert" }, h("strong", "This page cannot be shown"), h("pre", error.message));
  redraw(document.getElementById("main"), h(".narrow", notice, screen !== "seat" && h("a.button", { href: "/" }, "Back to the games")));
  // A mistake in the rules may be the cause. If the server itself has refused the page, there is nothing to follow.
  await import("./live.js").then(({ follow }) => follow(null, () => location.reload(), { shows: false }), () => {});
}
