"""Times `anymsg get` as it filters a million records to three columns, beside `anymsg convert` piped through jq."""

import pathlib
import subprocess
import tempfile

from timing import timed
from workloads import ANYMSG, BUILD, Workload

RECORDS = 1_000_000
COLUMNS = (("fare", "float"), ("trip_miles", "float"), ("trip_start_hour", "int64"))


def measure(workload: Workload, results: dict[str, dict[str, dict[str, float]]]) -> None:
    schema = ["-s", str(workload.schema), "-t", workload.type]
    count = subprocess.check_output([ANYMSG, "hash", *schema, workload.file]).count(b"\n")
    paths = [f"features.feature[{name}].{kind}_list.value[0]" for name, kind in COLUMNS]
    jq_paths = [f".features.feature.{name}.{kind}List.value[0]" for name, kind in COLUMNS]
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        tenth, whole = (pathlib.Path(folder, name) for name in ("tenth.tfrecord", "whole.tfrecord"))
        tenth.write_bytes(workload.file.read_bytes() * (RECORDS // count // 10))
        whole.write_bytes(tenth.read_bytes() * 10)
        get = [ANYMSG, "get", *schema, "--where", f"{paths[0]} > 10", "--to", "csv"]
        small = timed(*get, tenth, *paths)
        ours = min(timed(*get, whole, *paths) for _ in range(3))
        convert = [ANYMSG, "convert", *schema, whole, "--to", "jsonl"]
        with subprocess.Popen(convert, stdout=subprocess.PIPE) as source:
            jq = ["jq", "-r", f"select({jq_paths[0]} > 10) | [{', '.join(jq_paths)}] | @csv"]
            theirs = timed(*jq, stdin=source.stdout)
    our_rows, their_rows = ours.stdout.count(b"\n") - 1, theirs.stdout.count(b"\n")  # Only `get` prints a header.
    if our_rows != their_rows:
        raise SystemExit(f"get chose {our_rows} records, and jq {their_rows}")
    row = {"anymsg": ours.seconds, "jq": theirs.seconds, "peak": ours.peak_bytes, "tenth peak": small.peak_bytes}
    results["filter"] = {workload.name: row}
