"""Does one job for a cluster's worker. The job comes on standard input, and its outcome goes to the output.

The job runs as it would on the designer's machine, so it has the same limits and ends in the same ways.
"""

import pickle
import sys

from rulecheck.diagnostics import Contradiction, PastLimit, RulesError
from rulecheck.meaning.load import RECURSION_LIMIT
from rulecheck.python.stepping import StepTooLong
from rulecheck.work.jobs import Outcome
from rulecheck.work.local import Local


def _outcome() -> Outcome | Exception:
    job, most_seconds = pickle.load(sys.stdin.buffer)
    try:
        return Local(1).run([job], most_seconds)[0]
    except (RulesError, Contradiction, PastLimit, StepTooLong) as problem:
        return problem


if __name__ == "__main__":
    sys.setrecursionlimit(RECURSION_LIMIT)
    pickle.dump(_outcome(), sys.stdout.buffer)
