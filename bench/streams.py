"""Converts a gigabyte of records to JSON Lines with the command."""

import subprocess
import tempfile

from timing import timed
from workloads import ANYMSG, BUILD


def measure(workload, results):
    records = workload.file.read_bytes()
    with tempfile.NamedTemporaryFile(dir=BUILD, suffix=".tfrecord") as file:
        for _ in range(10**9 // len(records) + 1):
            file.write(records)
        file.flush()
        convert = [ANYMSG, "convert", "-s", workload.schema, "-t", workload.type, file.name, "--to", "jsonl"]
        row = results.setdefault("stream", {}).setdefault(workload.name, {"peak": 0})
        for jobs in ("1", "2") * 2:
            run = timed(*convert, "--jobs", jobs, stdout=subprocess.DEVNULL)
            row[jobs] = min(row.get(jobs, run.seconds), run.seconds)
            row["peak"] = max(row["peak"], run.peak_bytes)
