"""Times the command on each hostile input of the tests, under their memory cap."""

import pathlib
import subprocess
import sys
import tempfile

from workloads import ANYMSG, BUILD

sys.path.append(str(pathlib.Path(__file__).parents[1] / "tests" / "cli"))
import hostile


def measure(results):
    for make_case in hostile.CASES:
        case = make_case()
        with tempfile.TemporaryDirectory(dir=BUILD) as folder:
            case.write_files(pathlib.Path(folder))
            timed = ["time", "-f", "%e %M", ANYMSG, *case.arguments]
            run = subprocess.run(timed, cwd=folder, input=b"", capture_output=True, preexec_fn=hostile.cap_memory)
        if run.returncode != case.status:
            sys.exit(f"{make_case.__name__}: {run.stderr.decode()}")
        seconds, kilobytes = map(float, run.stderr.splitlines()[-1].split())
        row = {"seconds": seconds, "peak": kilobytes * 1024}
        results.setdefault("limits", {})[make_case.__name__.replace("_", " ")] = row
