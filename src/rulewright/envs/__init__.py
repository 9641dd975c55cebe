"""Any game as a Gymnasium or PettingZoo environment, and a policy over its observations as a player."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rulewright.envs.policy import Policy, as_player

if TYPE_CHECKING:
    from rulewright.envs.gym import GymEnv as GymEnv
    from rulewright.envs.gym import VectorEnv as VectorEnv
    from rulewright.envs.zoo import AECEnv as AECEnv
    from rulewright.envs.zoo import ParallelEnv as ParallelEnv

# These need the `envs` extra, and a policy does not.
_ENVIRONMENTS = {"GymEnv": "gym", "VectorEnv": "gym", "AECEnv": "zoo", "ParallelEnv": "zoo"}

__all__ = ["Policy", "as_player"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _ENVIRONMENTS:
            raise AttributeError(f"module 'rulewright.envs' has no attribute {name!r}")
        try:
            return getattr(import_module(f"rulewright.envs.{_ENVIRONMENTS[name]}"), name)
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError(f"{name} needs {error.name}: pip install gymnasium pettingzoo") from None
