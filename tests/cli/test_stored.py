"""Release 0.1 wrote each file in release_0_1/stored, and printed their fingerprints."""

import os

from support import ROOT, CommandTest

RELEASE = ROOT / "tests/release_0_1"
STORED = sorted(path for path in (RELEASE / "stored").iterdir() if path.name != "schemas.binpb")


def arguments_for(path):
    """Returns the arguments that open a stored file, whose name starts with that of its type."""
    name = path.name.split(".")[0]
    schema = {"Model": [], "Animal": ["-s", os.environ["ZOO_SCHEMA"]]}.get(name, ["-s", RELEASE / "stored/schemas.binpb"])
    return [*schema, "-t", name, path]


class Stored(CommandTest):
    def test_each_file_opens_with_the_fingerprint_that_it_had(self):
        printed = "".join(self.text("hash", *arguments_for(path)) for path in STORED)
        expected = (RELEASE / "fingerprints.txt").read_text()
        self.assertCountEqual(printed.replace(f"{RELEASE}/stored/", "").splitlines(), expected.splitlines())

    def test_each_protobuf_file_is_written_again_as_it_was(self):
        # The gzipped file is left out, because its bytes may vary with the version of zlib.
        paths = [path for path in STORED if path.stem in ("Known", "Legacy", "Modern")]
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path.name):
                self.assertEqual(self.output("convert", *arguments_for(path)), path.read_bytes())
