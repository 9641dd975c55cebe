// Speaks rulewright's protocol for bot.js, in any game. There is no need to change this file.
"use strict";

const send = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);

const games = new Map();
let Bot, params, globals;
let current = { chance: 0 };

// A counter, scrambled by multiplying and shifting. Each game has its own.
Math.random = () => {
  let bits = (current.chance = (current.chance + 0x9e3779b9) | 0);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
};

// The bot's files are run again for each pairing, so that none can affect the next.
function hello(message) {
  globals ??= Object.keys(globalThis).length;
  if (Object.keys(globalThis).length > globals) return { reusable: false };
  for (const file of Object.keys(require.cache)) delete require.cache[file];
  games.clear();
  params = message.params;
  current = { chance: message.seed | 0 };
  try {
    Bot = require("./bot.js");
  } catch (error) {
    return { failed: describe(error) };
  }
  return { reusable: true };
}

function turn({ begin, end, games: asked, view, options, prompts }) {
  const actions = {};
  const errors = {};
  const inGame = (game, work) => {
    try {
      current = games.get(game);
      work();
    } catch (error) {
      errors[game] ??= describe(error);
    }
  };
  begin.game.forEach((game, row) => {
    games.set(game, { chance: begin.seed[row] | 0 });
    inGame(game, () => (current.bot = new Bot(params, begin.seat[row])));
  });
  for (const game of end) games.delete(game);
  asked.forEach((game, row) =>
    inGame(game, () => {
      const own = {};
      for (const name in view) own[name] = view[name][row];
      const chosen = current.bot.choose(own, options?.[row], prompts?.[row] ?? null);
      const action = typeof chosen === "object" && prompts?.[row] == null ? chosen : { action: chosen };
      for (const name in action) (actions[name] ??= Array(asked.length).fill(null))[row] = action[name];
    }),
  );
  return { actions, errors };
}

function describe(error) {
  const lines = String(error?.stack ?? error).split("\n");
  return lines.filter((line) => !/^\s+at .*(protocol\.js|node:|<anonymous>\))/.test(line)).join("\n");
}

require("readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const message = JSON.parse(line);
    const reply = message.type === "hello" ? hello(message) : turn(message);
    send(JSON.stringify({ reply: message.id, ...reply }) + "\n");
  });
