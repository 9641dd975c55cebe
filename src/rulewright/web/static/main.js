import { h, redraw } from "./kit.js";
import { failure, main } from "./shell.js";

const SCREENS = { "": "home", games: "lobby", play: "play", replay: "review", balance: "balance", contest: "contest", final: "final" };
const [, screen, name = ""] = location.pathname.split("/");

document.body.dataset.screen = SCREENS[screen];
try {
  await (await import(`./${SCREENS[screen]}.js`)).default(decodeURIComponent(name));
} catch (error) {
  redraw(main, h(".narrow", failure("This page cannot be shown", error.message), h("a.button", { href: "/" }, "Back to the games")));
}
