"""Keeps the facts at each junction of the rules, and the order in which to pass on those that changed."""

from collections import Counter
from collections.abc import Hashable
from heapq import heappop, heappush
from itertools import count

from rulecheck.knowledge.secrecy.outline import Outline
from rulecheck.knowledge.secrecy.pairs import Pair
from rulecheck.knowledge.secrecy.runs import Run
from rulecheck.machine.expr import Expr
from rulecheck.machine.storage import Table

_MOST_DISPUTES = 2
_MOST_VARIANTS = 6
"""Any further pairs at one place are joined into one."""


class Worklist:
    def __init__(self, outline: Outline, is_by_rows: bool) -> None:
        self._outline, self._is_by_rows = outline, is_by_rows
        self._states: dict[Hashable, Pair] = {}
        self._variants = Counter[Hashable]()
        self._pending: list[tuple[int, int, int, Hashable]] = []
        self._queued: set[Hashable] = set()
        self._tickets = count()

    def take(self) -> Pair | None:
        """None once nothing changes any more."""
        if not self._pending:
            return None
        self._queued.remove(key := heappop(self._pending)[-1])
        return self._states[key]

    def add(self, pair: Pair) -> None:
        """Pairs are joined only if they agree on the same locals, so that "agrees if" is not lost."""
        if not pair.detour and all(cursor.block not in self._outline.may_ask for cursor in pair.cursors):
            return
        live = [
            (self._outline.live_within if cursor.offset else self._outline.live)[cursor.block]
            for cursor in pair.cursors
        ]
        pair = self._trimmed(pair, live[0] if live[0] is live[1] else live[0] | live[1])
        pins = [
            frozenset((t, e) for t, e in run.definitions.items() if e.is_const and t in own)
            for run, own in zip(pair.runs, live, strict=True)
        ]
        secrets = frozenset(
            (table, rows)
            for table, rows in pair.secret.items()
            if table in live[0] or table in live[1] or (self._is_by_rows and table.audiences)
        )
        place = pair.cursors, pair.veil, pair.is_aligned, pair.detour, *pins
        key: Hashable = place, secrets, frozenset(pair.disputes[:_MOST_DISPUTES])
        if key not in self._states:
            self._variants[place] += 1
            key = key if self._variants[place] <= _MOST_VARIANTS else place
        if (old := self._states.get(key)) and (pair := old.joined(pair)).facts == old.facts:
            return
        self._states[key] = pair
        if key not in self._queued:
            low, high = sorted(self._outline.ranks[cursor.block] for cursor in pair.cursors)
            heappush(self._pending, (low, high, next(self._tickets), key))
            self._queued.add(key)

    def _trimmed(self, pair: Pair, live: frozenset[Table]) -> Pair:
        """Without the locals that neither the rules nor any fact will read again."""
        one, other = pair.runs
        sources = [e.reads for run in pair.runs for local, e in run.definitions.items() if local in live]
        sources += [e.reads for e in pair.disputes if any(table.lasting for table in e.reads)]
        kept = live.union(*sources) if sources else live

        def is_kept(expr: Expr) -> bool:
            return all(table.lasting or table in kept for table in expr.reads)

        def trimmed(run: Run) -> Run:
            return Run(
                {expr: values for expr, values in run.values.items() if is_kept(expr)},
                {local: expr for local, expr in run.definitions.items() if local in live},
                run.veiled,
            )

        first = trimmed(one)
        second = first if one is other else trimmed(other)
        return pair._replace(
            runs=(first, first if first == second else second),
            secret={table: rows for table, rows in pair.secret.items() if table.lasting or table in kept},
            told={expr: is_exact for expr, is_exact in pair.told.items() if is_kept(expr)},
            gaps={entry: gap for entry, gap in pair.gaps.items() if is_kept(entry)},
        )
