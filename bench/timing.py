"""Measures the time and peak memory of a command, with GNU time."""

import dataclasses
import subprocess
import sys
from typing import Any


@dataclasses.dataclass(order=True)
class Run:
    """Runs compare by their time first, so `min` gives the fastest."""

    seconds: float
    peak_bytes: float
    stdout: bytes


def timed(*command: object, status: int = 0, **options: Any) -> Run:
    """Runs the command with these options of `subprocess.run`. Any other exit status ends the benchmark."""
    words = [str(word) for word in command]
    options.setdefault("stdout", subprocess.PIPE)
    result = subprocess.run(["time", "-f", "%e %M", *words], stderr=subprocess.PIPE, check=False, **options)
    if result.returncode != status:
        sys.exit(f"{' '.join(words)[:200]} ended with status {result.returncode}, not {status}:\n{result.stderr.decode()}")
    seconds, kilobytes = map(float, result.stderr.splitlines()[-1].split())
    return Run(seconds, kilobytes * 1024, result.stdout or b"")
