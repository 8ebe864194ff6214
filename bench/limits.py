"""Times the command on each hostile input of the tests, under their memory cap."""

import pathlib
import sys
import tempfile

from timing import timed
from workloads import ANYMSG, BUILD

sys.path.append(str(pathlib.Path(__file__).parents[1] / "tests" / "cli"))
import hostile


def measure(results):
    for make_case in hostile.CASES:
        case = make_case()
        with tempfile.TemporaryDirectory(dir=BUILD) as folder:
            case.write_files(pathlib.Path(folder))
            run = timed(ANYMSG, *case.arguments, status=case.status, cwd=folder, input=b"", preexec_fn=hostile.cap_memory)
        row = {"seconds": run.seconds, "peak": run.peak_bytes}
        results.setdefault("limits", {})[make_case.__name__.replace("_", " ")] = row
