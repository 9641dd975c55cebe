// Contest day: the standings as games come in, any entrant's games, and the way to a final.
import { capital, clamp, count, h, icon, percent, redraw, sleep } from "./kit.js";
import { api, button, dialog, enter, failure, field, heading, main, select } from "./shell.js";

const REFRESH_MS = 1500;
const LENGTHS = [1, 3, 5, 7, 9, 15, 21];
const ROUNDS = [1, 2, 3, 5, 10];
const FINALS_SHOWN = 2;
const [ROOM_ABOVE_PX, ROOM_FOR_HEADINGS_PX, LOWEST_ROW_PX, NARROWEST_COLUMN_PX] = [215, 60, 30, 480];
const TALLY = ["wins", "losses", "draws", "forfeits"];

const query = (values) => new URLSearchParams(values);
const tallyHead = () => TALLY.map((name) => h("th.number.tally", name));
const tally = (row) => TALLY.map((name) => h("td.number.tally", { classes: { none: !row[name], bad: name === "forfeits" && row[name] } }, row[name].toLocaleString("en")));

const figure = (number) => number.toLocaleString("en", { maximumSignificantDigits: 4 });

async function showGames(name, { table, opponent }, byPayoff) {
  const [list, more] = [h(".game-list"), h(".row")];
  const entry = ({ index, players, winner, payoffs, turns, forfeits }) => {
    const played = winner === name ? "won" : winner === null ? "drawn" : "lost";
    const result = Object.hasOwn(forfeits, name) ? "forfeited" : payoffs ? played : "won by forfeit";
    const open = () => enter("replay", "contest/replay", { table, index });
    const element = button(`.${result.split(" ")[0]}`, null, `Game ${index}`, open, { title: Object.values(forfeits).join("\n") || null });
    element.append(h("small", `${byPayoff && payoffs ? `payoff ${figure(payoffs[players.indexOf(name)])}` : result}, ${count(turns, "turn")}`));
    return element;
  };
  const load = async (start) => {
    const { games, next } = await api(`contest/games?${query({ table, start })}`);
    list.append(...games.map(entry));
    redraw(more, next !== null && button("", null, "More games", () => load(next)));
  };
  await load(0);
  dialog(opponent ? `${name} v ${opponent}` : name, h("p", "Open any game to step through it."), list, more).classList.add("wide");
}

async function showEntrant(name, byPayoff) {
  const { meetings, troubles } = await api(`contest/entrant?${query({ name })}`);
  const trouble = ({ cause, reason, games }) => h(".notice.bad", h("strong", `${count(games, "forfeit")}: ${cause}`), h("pre", reason));
  const row = (meeting) => {
    const games = TALLY.reduce((sum, each) => sum + meeting[each], 0);
    const opponent = button(".link", null, meeting.opponent || "its games", () => showGames(name, meeting, byPayoff));
    const score = byPayoff ? figure(meeting.mean_payoff) : percent((meeting.wins + meeting.draws / 2) / games);
    return h("tr", h("th", opponent), h("td.number", score), tally(meeting));
  };
  const head = h("tr", h("th", "against"), h("th.number", byPayoff ? "mean payoff" : "score"), tallyHead());
  const table = h("table.ranking", h("thead", head), h("tbody", meetings.map(row)));
  dialog(name, troubles.map(trouble), meetings.length ? table : h("p", "No games yet.")).classList.add("wide");
}

/** A large class is set in columns, and its rows shrink with the screen, so that a projector shows them all. */
function ranking({ standings, byPayoff }) {
  const along = (place) => percent(0.04 + 0.92 * place, 2);
  const chart = ([rate, low, high]) => h("div", { style: { "--low": along(low), "--high": along(high), "--rate": along(rate) } }, h("i"), h("b"));
  const row = (each) =>
    h(
      "tr",
      { "data-rank": each.mean_payoff === null ? null : each.rank },
      h("td.rank", h("span", each.rank)),
      h(
        "th.name",
        button(".link", null, each.name, () => showEntrant(each.name, byPayoff), { "data-key": each.name, title: each.name }),
        !each.repeats && h("small.bad", " does not repeat"),
      ),
      h("td.number.rating", { title: each.interval }, each.value),
      h("td.spread", { title: each.interval }, each.places && chart(each.places)),
      tally(each),
    );
  const head = () => h("tr", h("th", "#"), h("th", "entrant"), h("th.number", byPayoff ? "payoff" : "rating"), h("th.spread", "95% interval"), tallyHead());
  const fitting = Math.floor((innerHeight - ROOM_ABOVE_PX) / LOWEST_ROW_PX);
  const columns = clamp(Math.ceil(standings.length / fitting), 1, Math.max(1, Math.floor(innerWidth / NARROWEST_COLUMN_PX)));
  const rows = Math.ceil(standings.length / columns);
  const column = (_, at) => h("table.ranking", h("thead", head()), h("tbody", standings.slice(at * rows, (at + 1) * rows).map(row)));
  return h(".columns", { style: { "--columns": columns, "--rows": rows } }, Array.from({ length: columns }, column));
}

function links({ finals, unranked }) {
  const final = ({ number, names, over, champion }) => {
    const state = champion ? `${champion} won` : over ? "the title is shared" : "unfinished";
    return h("a.button", { href: `/final/${number}` }, icon("cup"), `${names.join(" v ")}: ${state}`);
  };
  const why = () => dialog("Not ranked", unranked.map(({ name, cause, reason }) => h(".notice.bad", h("strong", `${name}: ${cause}`), h("pre", reason))));
  const older = () => dialog("Finals", h(".stack", finals.map(final)));
  return [
    finals.slice(-FINALS_SHOWN).map(final),
    finals.length > FINALS_SHOWN && button(".quiet", null, `All ${finals.length} finals`, older),
    unranked.length > 0 && button(".quiet", null, `${unranked.length} not ranked`, why),
  ];
}

function offerFinal({ standings, seats, byPayoff, hasEntries }) {
  const names = standings.map(({ name }) => name);
  const labels = seats <= 2 ? ["One finalist", "The other"] : Array.from({ length: seats }, (_, place) => `Finalist ${place + 1}`);
  const finalists = labels.map((label, place) => select(label, names, names[place]));
  const lengths = byPayoff ? ROUNDS.map((rounds) => rounds * seats) : LENGTHS;
  const lengthLabel = !byPayoff ? "Best of" : seats === 1 ? "Games each" : "Games";
  const length = select(lengthLabel, lengths.map((games) => [games, count(games, "game")]), lengths[byPayoff ? 1 : 2]);
  const refusal = h("p.bad", { role: "alert" });
  const begin = () =>
    enter("final", "finals", { names: finalists.map(({ value }) => value), length: Number(length.value) }).catch((error) => (refusal.textContent = error.message));
  dialog(
    "Hold a final",
    h(
      "p",
      "New games with fresh dice, under the tournament's rules and limits. ",
      byPayoff && "The highest total payoff wins. ",
      !hasEntries && "Only built-in bots can play, since no entrants' folder was named on the command line.",
    ),
    h(".fields", labels.map((label, place) => field(label, finalists[place])), field(lengthLabel, length)),
    refusal,
    button(".primary.wide", "cup", "Begin the final", begin),
  );
}

export default async function contest() {
  const [head, table, trouble] = [h("header.contest-head"), h("section.card.standings"), h(".banner-slot")];
  let now = await api("contest");
  const hold = button(".primary", "cup", "Hold a final", () => offerFinal(now));
  const draw = () => {
    hold.disabled = !(now.standings?.length >= Math.max(2, now.seats));
    if (now.waiting) {
      redraw(head, h("div", h("h1", "Standings")));
      redraw(table, h("p.working.waiting", { role: "status" }, `Waiting for a tournament to begin in ${now.file}`));
      return;
    }
    const { game, about, played, total } = now;
    const progress = played < total ? `${played.toLocaleString("en")} of ${count(total, "game")} played` : `All ${count(total, "game")} played`;
    redraw(
      head,
      h("div", h("h1", "Standings"), h("p", `${capital(game.replace(/\.py$/i, ""))}: ${about}. Choose a name to see its games.`)),
      h(".contest-links", links(now)),
      h(".progress", h("small", { role: "status" }, played === total && icon("check"), progress), h("progress", { value: played, max: total, "aria-label": "Games played" })),
    );
    redraw(table, ranking(now));
    const columns = table.firstChild;
    columns.style.setProperty("--above", `${columns.getBoundingClientRect().top + scrollY + ROOM_FOR_HEADINGS_PX}px`);
  };
  heading([["Contest day"], [now.file]], hold);
  redraw(main, h(".contest", head, trouble, table));
  addEventListener("resize", draw);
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
