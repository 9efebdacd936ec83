"""Any game as a PettingZoo environment. `env` is the only public name."""

from collections.abc import Mapping
from importlib.util import find_spec
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from pettingzoo import AECEnv  # type: ignore[import-untyped]

__all__ = ["env"]


def env(
    path: str | PathLike[str],
    settings: Mapping[str, int | bool | str] | None = None,
    *,
    max_steps: int = 10_000,
    history: int = 64,
    render_mode: Literal["ansi", "human"] | None = None,
) -> "AECEnv[str, Any, Any]":
    """A turn-based environment with an agent for each seat. Raises `RulesError` for a bad file or setting.

    A play is truncated after `max_steps` steps, those by chance included. An observation ends with
    the last `history` things that its player has noticed.
    """
    if find_spec("pettingzoo") is None:
        raise ModuleNotFoundError(
            "PettingZoo is not installed. Run `pip install pettingzoo`, "
            "or install rulecheck with its `pettingzoo` extra.",
            name="pettingzoo",
        )
    if max_steps < 1 or history < 0:
        raise ValueError("`max_steps` must be 1 or more, and `history` 0 or more")
    if render_mode not in (None, "ansi", "human"):
        raise ValueError(f"`render_mode` must be 'ansi', 'human' or None, not {render_mode!r}")
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper  # type: ignore[import-untyped]

    from rulecheck.pettingzoo.environment import Environment, Rules

    return OrderEnforcingWrapper(
        Environment(Rules(path, dict(settings or {}), history), max_steps, render_mode)
    )
