// Contest day: the standings as games come in, any entrant's games, and the way to a final.
import { capital, clamp, count, h, icon, percent, redraw, sleep } from "./kit.js";
import { api, button, dialog, enter, failure, field, heading, main, select } from "./shell.js";

const REFRESH_MS = 1500;
const LENGTHS = [1, 3, 5, 7, 9, 15, 21];
const TALLY = ["wins", "losses", "draws", "forfeits"];

const query = (values) => new URLSearchParams(values);
const tallyHead = () => TALLY.map((name) => h("th.number.tally", name));
const tally = (row) => TALLY.map((name) => h("td.number.tally", { classes: { none: !row[name], bad: name === "forfeits" && row[name] } }, row[name].toLocaleString("en")));

async function showGames(one, other) {
  const [list, more] = [h(".game-list"), h(".row")];
  const entry = ({ index, winner, turns, forfeits }) => {
    const result = Object.hasOwn(forfeits, one) ? "forfeited" : winner === one ? (Object.hasOwn(forfeits, other) ? "won by forfeit" : "won") : winner === null ? "drawn" : "lost";
    const open = () => enter("replay", "contest/replay", { one, other, index });
    const element = button(`.${result.split(" ")[0]}`, null, `Game ${index}`, open, { title: Object.values(forfeits).join("\n") || null });
    element.append(h("small", `${result}, ${count(turns, "turn")}`));
    return element;
  };
  const load = async (start) => {
    const { games, next } = await api(`contest/games?${query({ one, other, start })}`);
    list.append(...games.map(entry));
    redraw(more, next !== null && button("", null, "More games", () => load(next)));
  };
  await load(0);
  dialog(`${one} v ${other}`, h("p", "Open any game to step through it."), list, more).classList.add("wide");
}

async function showEntrant(name) {
  const { meetings, troubles } = await api(`contest/entrant?${query({ name })}`);
  const trouble = ({ cause, reason, games }) => h(".notice.bad", h("strong", `${count(games, "forfeit")}: ${cause}`), h("pre", reason));
  const row = (meeting) => {
    const games = TALLY.reduce((sum, each) => sum + meeting[each], 0);
    const opponent = button(".link", null, meeting.opponent, () => showGames(name, meeting.opponent));
    return h("tr", h("th", opponent), h("td.number", percent((meeting.wins + meeting.draws / 2) / games)), tally(meeting));
  };
  const table = h("table.ranking", h("thead", h("tr", h("th", "against"), h("th.number", "score"), tallyHead())), h("tbody", meetings.map(row)));
  dialog(name, troubles.map(trouble), meetings.length ? table : h("p", "No games yet.")).classList.add("wide");
}

function ranking(standings) {
  // One who has never won lies so far below that all the others would be drawn in a heap.
  const scaled = standings.filter(({ wins }) => wins > 0 || !standings[0].wins);
  const least = Math.min(...scaled.map(({ low }) => low));
  const span = Math.max(...scaled.map(({ high }) => high)) - least || 1;
  const along = (rating) => percent(clamp(0.06 + (0.94 * (rating - least)) / span, 0, 1), 2);
  const row = (each) =>
    h(
      "tr",
      { "data-rank": each.rank },
      h("td.rank", h("span", each.rank)),
      h("th", button(".link", null, each.name, () => showEntrant(each.name), { "data-key": each.name })),
      h("td.number.rating", Math.round(each.rating), h("small", ` ±${Math.round((each.high - each.low) / 2)}`)),
      h("td.spread", h("div", { style: { "--low": along(each.low), "--high": along(each.high), "--rate": along(each.rating) } }, h("i"), h("b"))),
      tally(each),
    );
  const head = h("tr", h("th", "rank"), h("th", "entrant"), h("th.number", "rating"), h("th.spread", "95% interval"), tallyHead());
  return h("table.ranking", h("thead", head), h("tbody", standings.map(row)));
}

function offerFinal({ standings, hasEntries }) {
  const names = standings.map(({ name }) => name);
  const [one, other] = [select("One finalist", names, names[0]), select("The other", names, names[1])];
  const length = select("Best of", LENGTHS.map((games) => [games, count(games, "game")]), 5);
  const refusal = h("p.bad", { role: "alert" });
  const begin = () => enter("final", "finals", { one: one.value, other: other.value, best_of: Number(length.value) }).catch((error) => (refusal.textContent = error.message));
  dialog(
    "Hold a final",
    h("p", "New games with fresh dice, under the tournament's rules and limits. ", !hasEntries && "Only built-in bots can play, since no entrants' folder was named on the command line."),
    h(".fields", field("One finalist", one), field("The other", other), field("Best of", length)),
    refusal,
    button(".primary.wide", "cup", "Begin the final", begin),
  );
}

export default async function contest() {
  const [head, table, trouble] = [h("header.contest-head"), h("section.card.standings"), h(".banner-slot")];
  let now = await api("contest");
  const draw = () => {
    const { game, games, played, total, standings } = now;
    const progress = played < total ? `${played.toLocaleString("en")} of ${count(total, "game")} played` : `All ${count(total, "game")} played`;
    redraw(
      head,
      h("div", h("h1", "Standings"), h("p", `${capital(game)}: ${count(standings.length, "entrant")}, ${count(games, "game")} a pair. Choose a name to see its games.`)),
      h(".progress", h("small", { role: "status" }, played === total && icon("check"), progress), h("progress", { value: played, max: total, "aria-label": "Games played" })),
    );
    redraw(table, ranking(standings));
  };
  heading([["Contest day"], [now.file]], button(".primary", "cup", "Hold a final", () => offerFinal(now)));
  redraw(main, h(".stack.contest", head, trouble, table));
  draw();
  (async () => {
    for (;;) {
      await sleep(REFRESH_MS);
      if (document.hidden) continue;
      const latest = await api("contest").catch((error) => error);
      redraw(trouble, latest instanceof Error && failure("These standings may be out of date", latest.message));
      if (latest instanceof Error || JSON.stringify(latest) === JSON.stringify(now)) continue;
      now = latest;
      draw();
    }
  })();
}
