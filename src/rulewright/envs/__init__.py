"""Any game for game-AI research: as Gymnasium and PettingZoo environments, as a tree of states, and in OpenSpiel."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from rulewright.envs.policy import Policy as Policy
from rulewright.envs.policy import as_player as as_player
from rulewright.envs.state import State as State
from rulewright.envs.state import initial_state as initial_state

if TYPE_CHECKING:
    from rulewright.envs.gym import GymEnv as GymEnv
    from rulewright.envs.gym import VectorEnv as VectorEnv
    from rulewright.envs.openspiel import to_openspiel as to_openspiel
    from rulewright.envs.zoo import AECEnv as AECEnv
    from rulewright.envs.zoo import ParallelEnv as ParallelEnv

_EXTRAS = {
    "GymEnv": ("gym", "gymnasium", "gymnasium pettingzoo"),
    "VectorEnv": ("gym", "gymnasium", "gymnasium pettingzoo"),
    "AECEnv": ("zoo", "pettingzoo", "gymnasium pettingzoo"),
    "ParallelEnv": ("zoo", "pettingzoo", "gymnasium pettingzoo"),
    "to_openspiel": ("openspiel", "pyspiel", "open-spiel"),
}
"""What needs an extra: its module here, the library that it imports, and what to install."""

if not TYPE_CHECKING:
    __all__ = ["Policy", "State", "as_player", "initial_state"]
    __all__ += [name for name, (_, library, _) in _EXTRAS.items() if find_spec(library)]

    def __getattr__(name: str) -> Any:
        if name not in _EXTRAS:
            raise AttributeError(f"module 'rulewright.envs' has no attribute {name!r}")
        module, _, packages = _EXTRAS[name]
        try:
            return getattr(import_module(f"rulewright.envs.{module}"), name)
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError(f"{name} needs {error.name}: pip install {packages}") from None
