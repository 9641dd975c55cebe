// Keeps a screen up with the files on disk, and shows a mistake in them until it is mended.
import { redraw, sleep } from "./kit.js";
import { api, failure, site, sitePath } from "./shell.js";

const ASK_EVERY_MS = 250;

const revision = (news, game) => JSON.stringify(game === null ? news.revisions : news.revisions[game]);

/** Calls `refresh` when the files of the game, or with null of any game, have changed, or the server is back. */
export async function follow(game, refresh, { shows = true } = {}) {
  let [lost, failed, latest, shown] = [null, null, 0, null];

  function draw() {
    const [title, text] = lost ? ["No connection", lost] : ["These rules have a mistake", failed ?? site.mistake ?? null];
    document.body.classList.toggle("outdated", !!(lost ?? failed));
    if (shows && text !== shown) redraw(document.getElementById("mistake"), text && failure(title, text));
    shown = text;
  }

  async function renew() {
    const number = ++latest;
    const error = await (async () => refresh())().then(() => null, ({ message }) => message);
    if (number === latest) failed = error;
    draw();
  }

  for (;;) {
    draw();
    await sleep(ASK_EVERY_MS);
    const news = await api(sitePath).catch((error) => error);
    const back = lost !== null;
    lost = news instanceof Error ? news.message : null;
    if (lost) continue;
    // A browser keeps a module for as long as its page lives.
    if (news.pages[game]?.revision !== site.pages[game]?.revision) return location.reload();
    const changed = revision(news, game) !== revision(site, game) || ((failed || !shows) && news.mistake !== site.mistake);
    Object.assign(site, news);
    if (changed || back) renew();
  }
}
