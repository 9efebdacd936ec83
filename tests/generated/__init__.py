"""Random rule files, and the comparisons that hold every engine and the prover to the same answers."""

import sys
from pathlib import Path

# The step-by-step comparisons are in test modules, which only pytest puts on the path.
if (_TESTS := str(Path(__file__).parents[1])) not in sys.path:
    sys.path.append(_TESTS)
