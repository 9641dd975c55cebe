"""The solver's peer, the Storm model checker, on the fewest turns for solitaire Pig: `python _storm_pig.py GOAL`."""

import json
import sys
import tempfile
import time
from pathlib import Path

import stormpy


def storm(goal):
    rolls = " + ".join(f"1/6:(pot'=min(pot+{face},{goal}-score))" for face in range(2, 7))
    model = f"""mdp
    module pig
      score : [0..{goal}] init 0;
      pot : [0..{goal}] init 0;
      [roll] score+pot<{goal} -> 1/6:(pot'=0) + {rolls};
      [hold] pot>0 -> (score'=score+pot) & (pot'=0);
      [done] score={goal} -> true;
    endmodule
    rewards [roll] pot=0 : 1; endrewards
    """
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "pig.nm"
        file.write_text(model)
        began = time.perf_counter()
        program = stormpy.parse_prism_program(str(file))
    questions = stormpy.parse_properties(f"Rmin=? [F score={goal}]", program)
    built = stormpy.build_model(program, questions)
    turns = stormpy.model_checking(built, questions[0])[built.initial_states[0]]
    return {"mean_turns": float(turns), "seconds": time.perf_counter() - began}


print(json.dumps(storm(int(sys.argv[1]))))
