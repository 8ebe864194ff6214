"""Compiles trees of .proto files with protoc and with anymsg, and compares the descriptors.

usage: compare_with_protoc.py ANYMSG PROTOC STEP ROOT...

The script takes every STEP-th folder of each ROOT. It also has anymsg print protoc's descriptors as
source, which protoc must compile to the same descriptors again. A ROOT that is a descriptor set gets
only this second test. Descriptors are compared as the text that protoc decodes them to, with the
custom options known to it, so options are compared by value and not by their bytes.
"""

import collections
import concurrent.futures
import dataclasses
import difflib
import itertools
import os
import pathlib
import re
import subprocess
import sys
import tempfile

DESCRIPTOR = "google/protobuf/descriptor.proto"
FILES_AT_ONCE = 200


def with_descriptor_proto(names: list[str]) -> list[str]:
    """protoc needs descriptor.proto among its files to decode a descriptor set."""
    return sorted({*names, DESCRIPTOR})


@dataclasses.dataclass
class Tree:
    anymsg: str
    protoc: str
    root: pathlib.Path

    @property
    def include(self) -> str:
        return f"-I{pathlib.Path(self.protoc).parents[1] / 'include'}"

    def run(self, *command: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(command, input=stdin, capture_output=True, cwd=self.root, check=False)

    def reprinted(self, descriptors: pathlib.Path, names: list[str]) -> dict[str, str]:
        """Has anymsg print the descriptors as source and protoc compile that. Returns the text of each resulting descriptor."""
        with tempfile.TemporaryDirectory() as folder:
            again, given = pathlib.Path(folder, "again.binpb"), with_descriptor_proto(names)
            sys.stderr.buffer.write(self.run(self.anymsg, "schema", f"-s{descriptors}", "--to=proto", f"-o{folder}").stderr)
            flags = (f"-I{folder}", self.include, "--retain_options", "--include_imports", f"-o{again}")
            result = self.run(self.protoc, "--experimental_editions", *flags, *given)
            sys.stderr.buffer.write(result.stderr if result.returncode else b"")
            return self.printed_files(again, again, given) if again.exists() else {}

    def compare_set(self, descriptors: pathlib.Path) -> collections.Counter[str]:
        """Tests printing on a descriptor set. protoc first rewrites the set, to fill in what its generator may have left out."""
        listing = self.run(
            self.protoc, self.include, "--decode=google.protobuf.FileDescriptorSet", DESCRIPTOR, stdin=descriptors.read_bytes()
        )
        names = re.findall(r'^  name: "(.*)"', listing.stdout.decode(), flags=re.MULTILINE)
        with tempfile.TemporaryDirectory() as folder:
            standard, theirs = pathlib.Path(folder, "standard.binpb"), pathlib.Path(folder, "theirs.binpb")
            self.run(self.protoc, self.include, f"-o{standard}", DESCRIPTOR).check_returncode()
            sets = f"{descriptors}" if DESCRIPTOR in names else f"{descriptors}:{standard}"
            given = with_descriptor_proto(names)
            flags = (f"--descriptor_set_in={sets}", "--retain_options", "--include_imports", f"-o{theirs}")
            self.run(self.protoc, "--experimental_editions", *flags, *given).check_returncode()
            return count_outcomes(names, self.printed_files(theirs, theirs, given), self.reprinted(descriptors, names), "reprinted ")

    def printed_files(self, descriptors: pathlib.Path, schema: pathlib.Path, names: list[str]) -> dict[str, str]:
        """Returns the text of each file's descriptor, by file name. `schema` declares the custom options."""
        decode = (f"--descriptor_set_in={schema}", "--decode=google.protobuf.FileDescriptorSet")
        result = self.run(self.protoc, "--experimental_editions", *decode, *names, stdin=descriptors.read_bytes())
        result.check_returncode()
        files = re.split(r"^file \{\n", result.stdout.decode(), flags=re.MULTILINE)[1:]
        return {text.split('"')[1]: text for text in files}

    def compare(self, names: list[str]) -> collections.Counter[str]:
        """Runs both tests on these .proto files, prints each difference, and counts the outcomes."""
        with tempfile.TemporaryDirectory() as folder:
            theirs, ours = pathlib.Path(folder, "theirs.binpb"), pathlib.Path(folder, "ours.binpb")
            given = with_descriptor_proto(names)
            paths = ("-I.", self.include)
            if self.run(self.protoc, *paths, "--retain_options", "--include_imports", f"-o{theirs}", *given).returncode:
                if len(names) == 1:
                    return collections.Counter({"refused by protoc": 1})
                half = len(names) // 2  # Some files cannot be compiled together.
                return self.compare(names[:half]) + self.compare(names[half:])
            sources = [f"-s{name}" for name in names]
            result = self.run(self.anymsg, "schema", *paths, *sources, "-o", str(ours))
            sys.stderr.buffer.write(result.stderr)
            expected = self.printed_files(theirs, theirs, given)
            actual = self.printed_files(ours, theirs, given) if ours.exists() else {}
            again = self.reprinted(theirs, names)
        return count_outcomes(names, expected, actual, "") + count_outcomes(names, expected, again, "reprinted ")


def count_outcomes(names: list[str], expected: dict[str, str], actual: dict[str, str], label: str) -> collections.Counter[str]:
    outcomes: collections.Counter[str] = collections.Counter()
    for name in names:
        lines = (expected[name].splitlines(), actual.get(name, "").splitlines())
        outcomes[label + ("same" if lines[0] == lines[1] else "different")] += 1
        for line in itertools.islice(difflib.unified_diff(*lines, name, label + "anymsg", lineterm=""), 20):
            print(line)
    return outcomes


def batches(root: pathlib.Path, step: int) -> list[list[str]]:
    folders = sorted({path.parent for path in root.rglob("*.proto")})[::step]
    names = [str(path.relative_to(root)) for folder in folders for path in sorted(folder.glob("*.proto"))]
    return [names[start : start + FILES_AT_ONCE] for start in range(0, len(names), FILES_AT_ONCE)]


def main(anymsg: str, protoc: str, step: str, *roots: str) -> int:
    status = 0
    for root in map(pathlib.Path, roots):
        tree = Tree(os.path.abspath(anymsg), protoc, root if root.is_dir() else root.parent)
        with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as threads:
            parts = threads.map(tree.compare, batches(root, int(step))) if root.is_dir() else [tree.compare_set(root.resolve())]
            outcomes = sum(parts, collections.Counter[str]())
        print(f"{root.name}: {dict(outcomes)}")
        if outcomes["different"] or outcomes["reprinted different"] or not outcomes["reprinted same"]:
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
