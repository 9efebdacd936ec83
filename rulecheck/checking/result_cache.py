"""Lets a job reuse its result from an earlier run in which nothing that it reads was different."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rulecheck.budget import Budget
from rulecheck.cache import Cache, key_of, program_version
from rulecheck.checking.stages import PROVING, Stage
from rulecheck.meaning.game import Game
from rulecheck.proofs.induction.heritage import NO_HERITAGE, Heritage


@dataclass(frozen=True)
class Options:
    """How a check is done."""

    cache: Path | None = None
    effort: float = 1
    retries_unknown: bool = False
    """Whether a remembered result that leaves something unknown is worked on again."""
    certifies: bool = False
    only: str = ""
    """The one check that the prover is to work on, if it is not to take them all."""
    heritage: Heritage = NO_HERITAGE
    """What was proved of the nearest configuration that has been checked."""
    proving: Stage = PROVING


def text_key(game: Game) -> str:
    """Covers every file of the game, its sheets and saved plays included."""
    sources = {node.span.source for declaration in game.written for node in declaration.walk()}
    sources |= {trace.source for trace in game.saved_plays.values()}
    return repr([game.source.path, *sorted((source.path, source.text) for source in sources)])


def remembered(
    key: str, options: Options, is_settled: Callable[[Any], bool], work: Callable[[], Iterator[Any]]
) -> Iterator[Any]:
    """A result that the clock had a hand in is never kept, since another run might get further."""
    with closing(Cache(options.cache)) as store:
        asked = repr((options.effort, options.certifies, options.only, options.heritage))
        name = key_of(program_version(), asked, key) if options.cache else b""
        if stored := store.get(name):
            with suppress(pickle.UnpicklingError):
                result = pickle.loads(stored)
                if is_settled(result) or not options.retries_unknown:
                    yield result
                    return
        result, cut_short = None, Budget.timeouts
        for result in work():
            yield result
        if result is not None and (is_settled(result) or Budget.timeouts == cut_short):
            store.put(name, pickle.dumps(result))
