"""Has Z3 check what it has been told, and reads its reply."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rulecheck.smt.sessions import Reply, values_of, work_done
from rulecheck.smt.terms import Term, const
from rulecheck.smt.text import Writer

_TRIES_TO_RAISE = 16


def assumptions(hints: Sequence[Term], writer: Writer) -> list[str]:
    return [
        f"(declare-const h{place} Bool)(assert (=> h{place} {writer.truth(hint)}))"
        for place, hint in enumerate(hints)
    ]


@dataclass(frozen=True)
class Checking:
    hints: int
    effort: int
    asked: Sequence[Term]
    """What to read in a model."""
    writer: Writer
    highest: Term | None = None

    @property
    def command(self) -> str:
        return self._within(self.effort)

    def reply(self, script: str, run: Callable[[str], str]) -> Reply:
        """The script ends with the command."""
        said = run(f"(get-info :rlimit){script}(get-info :rlimit)")
        before, *_, after = map(int, re.findall(r"\d+", said))
        verdict, numbers = said.split()[2], []
        if verdict == "unsat" and self.hints:
            numbers = sorted(map(int, re.findall(r"\d+", run("(get-unsat-core)"))))
        if verdict == "sat" and self.highest is not None and not self.highest.is_const:
            verdict, after = self._raise(self.highest, run), work_done(run)
        numbers += values_of(self.asked, self.writer, run) if verdict == "sat" else []
        return Reply(verdict, numbers, min(after - before, self.effort))

    def _within(self, work: int) -> str:
        hints = " ".join(f"h{place}" for place in range(self.hints))
        return f"(set-option :rlimit {work})(check-sat-assuming ({hints}))(set-option :rlimit 0)"

    def _raise(self, term: Term, run: Callable[[str], str]) -> str:
        """Leaves a model in which the term is at its highest. The top is tried first, as it is often met."""
        writer = self.writer

        def reaches(least: int) -> str:
            test = f"(assert (>= {writer.number(term)} {writer.number(const(least))}))"
            return run(f"(push){test}{self._within(self.effort // _TRIES_TO_RAISE)}").split()[0]

        (low,), high = values_of([term], writer, run), term.high
        middle, is_shown = high, True
        for tried in range(_TRIES_TO_RAISE):
            if low >= high:
                break
            if is_shown := reaches(middle) == "sat":
                (low,) = values_of([term], writer, run)
            else:
                run("(pop)")
                high = middle - 1
            middle = low + 1 if tried == 0 else (low + high + 1) // 2
        return "sat" if is_shown else reaches(low)
