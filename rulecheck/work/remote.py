"""Does one job for a cluster's worker. The job comes on standard input, and results go to its output."""

import pickle
import sys
from typing import Any

from rulecheck.meaning.load import RECURSION_LIMIT
from rulecheck.work.jobs import do_job


def _send(message: Any) -> None:
    content = pickle.dumps(message)
    sys.stdout.buffer.write(len(content).to_bytes(8) + content)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    sys.setrecursionlimit(RECURSION_LIMIT)
    job, most_seconds = pickle.load(sys.stdin.buffer)
    do_job(job, most_seconds, _send)
