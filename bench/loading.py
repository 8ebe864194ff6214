"""Times the command on all of Google's APIs, beside protoc."""

import os
import pathlib
import tempfile

from timing import timed
from workloads import ANYMSG

Row = dict[str, float]


def best_of_three(root: pathlib.Path, *command: str) -> Row:
    run = min(timed(*command, cwd=root) for _ in range(3))
    return {"seconds": run.seconds, "peak": run.peak_bytes}


def measure(results: dict[str, dict[str, Row]]) -> None:
    root = pathlib.Path(os.environ["GOOGLE_APIS"])
    # Folders named protobuf are left out: they hold protoc's own test files, which it cannot compile together.
    names = sorted(str(path.relative_to(root)) for path in root.rglob("*.proto") if "protobuf" not in path.parts)
    with tempfile.TemporaryDirectory() as folder:
        listing, output = pathlib.Path(folder, "files"), f"{folder}/set.binpb"
        listing.write_text("\n".join(names))
        protoc = best_of_three(root, "protoc", "-I.", f"-o{output}", f"@{listing}")
        jobs = {
            "one type": ("-t", "google.pubsub.v1.PubsubMessage"),
            "all types": (),
            "export": ("-o", output),
        }
        for name, options in jobs.items():
            row = best_of_three(root, str(ANYMSG), "schema", "-s", ".", *options)
            row |= {"protoc seconds": protoc["seconds"], "protoc peak": protoc["peak"]}
            results.setdefault("googleapis", {})[name] = row
