import { count, h, icon, redraw, toast } from "./kit.js";
import { follow } from "./live.js";
import { api, button, chooseFile, cover, enter, gamePath, heading, main, site } from "./shell.js";

async function openReplay(file) {
  if (file.size > site.largestReplay) throw new Error(`${file.name} is larger than the limit of ${site.largestReplay >> 20} MiB.`);
  await enter("replay", `replays?name=${encodeURIComponent(file.name)}`, file);
}

function card(game) {
  const play = () => enter("play", "plays", { game: game.name, players: ["human", ...game.players.slice(1)] });
  return h(
    "article.card.game",
    { "aria-label": game.title },
    h("a", { href: gamePath(game.name), tabindex: -1, "aria-hidden": true }, cover(game)),
    h("header", h("h2", game.title), game.own && h("span.chip.gold", "yours"), game.seats && h("span.chip", game.seats > 1 ? count(game.seats, "seat") : "solo")),
    game.error ? h("pre.bad", game.error) : h("p", game.summary),
    !game.error &&
      h(
        "footer",
        button(".primary", "play", "Play", play),
        h("a.button", { href: gamePath(game.name) }, "Rules"),
        h("a.button", { href: `/balance/${encodeURIComponent(game.name)}` }, "Balance"),
      ),
  );
}

function replays(named) {
  return h(
    "section.card.aside",
    h(".badge", icon("search")),
    h("div", h("h2", "Ask a game why"), h("p", "Drop a saved game here. Step through it, trace any event to its causes, and take over from any turn.")),
    h(
      ".row",
      button("", "upload", "Open a replay", () => chooseFile(".json", openReplay)),
      named.map((name) => button("", "play", name, () => enter("replay", "named-replay", { name }))),
    ),
  );
}

const contest = () =>
  h(
    "section.card.aside",
    h(".badge", icon("cup")),
    h("div", h("h2", "Contest day"), h("p", site.contest ? "Live standings, the tournament's games, and a final for the projector." : "For live standings and a final on the projector, start with --db and a tournament's file.")),
    site.contest && h(".row", h("a.button", { href: "/contest" }, "Standings")),
  );

function recent(played, games) {
  const when = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "short" });
  const entry = ({ key, game, players, started }) =>
    h("a.button", { href: `/play/${key}` }, games.find(({ name }) => name === game)?.title ?? game, h("small", `${players.join(" v ")}, ${when.format(1000 * started)}`));
  const words = h("div", h("h2", "Your latest games"), h("p", "They are kept when the server stops."));
  return played.length > 0 && h("section.card.aside.recent", h(".badge", icon("again")), words, h(".row", played.map(entry)));
}

async function draw() {
  const [{ games, replays: named }, played] = await Promise.all([api("games"), api("recent")]);
  redraw(
    main,
    h("section.hero", h("h1", "Pick a game. ", h("em", "Then ask it why.")), h("p", "Every rule is one sentence, and every event knows the rule that caused it.")),
    h(".games", games.map(card)),
    h(".asides", replays(named), contest(), recent(played, games)),
  );
}

function dropped(event) {
  event.preventDefault();
  const [file] = event.dataTransfer.files;
  if (file) openReplay(file).catch((error) => toast(error.message));
}

export default async function home() {
  heading([]);
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", dropped);
  await draw();
  follow(null, draw);
}
