// A Codefest bot. Each game gets a fresh one, so keep what it remembers on `this`.
// Math.random is seeded for your seat in this game. What you print goes to your log.
"use strict";

const MOVES = ["ATTACK", "SKILL", "BLOCK"];
const COUNTER = { ATTACK: "BLOCK", SKILL: "ATTACK", BLOCK: "SKILL" };
const ATTRIBUTE = { ATTACK: "strength", SKILL: "intellect", BLOCK: "vitality" };

module.exports = class Bot {
  constructor(params, seat) {
    this.points = params.attribute_points;
  }

  // The view has turn, hp, criticals, invulnerabilities, damage_dealt and damage_taken, and opponent_hp,
  // opponent_move, opponent_strength, opponent_vitality, opponent_intellect and opponent_luck.
  // In other games there are two more arguments: the legal actions, and the prompt if this is a question.
  choose(view) {
    const expectRepeat = view.turn > 1 && Math.random() < 0.5;
    const move = expectRepeat ? COUNTER[view.opponent_move] : MOVES[Math.floor(Math.random() * 3)];
    return {
      move,
      [ATTRIBUTE[move]]: this.points,
      weapon: "EARTH",
      armour: "AIR",
      critical: view.opponent_hp < 60,
      invulnerable: view.hp < 40,
    };
  }
};
