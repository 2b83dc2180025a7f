"""`manyeyes selftest` from a checkout."""

import sys
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    version = sys.version.split()[0]
    sys.exit("manyeyes needs Python 3.11 or newer, and this is " + version + ".")  # an old Python has no f-strings

sys.path.insert(0, str(Path(__file__).resolve().parent / "src"))

from manyeyes.health.checkout import run_from_checkout

run_from_checkout("selftest")
