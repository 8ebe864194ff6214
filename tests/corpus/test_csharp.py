"""Golden vectors recorded from the C# runtime."""

import base64
import json

from corpus import CORPUS
from support import CommandTest

FOLDER = CORPUS / "csharp"
SCHEMAS = ("-s", FOLDER / "schemas.binpb", "-s", FOLDER / "editions.binpb", "--allow-partial")
DEPARTURES = json.loads((FOLDER / "departures.json").read_text())


def vectors(name):
    found = [json.loads(line) for line in (FOLDER / name).read_bytes().splitlines()]
    assert found, f"{name} holds no vectors"
    return found


class Vectors(CommandTest):
    def test_diagnostic_strings(self):
        for vector in vectors("diagnostic.jsonl"):
            with self.subTest(vector["name"]):
                wire = base64.b64decode(vector["wire"])
                result = self.run_anymsg("dump", "--diagnostic", *SCHEMAS, "-t", vector["type"], "-", stdin=wire)
                departs = vector["name"] in DEPARTURES["diagnostic_not_matched"]
                check = self.assertNotEqual if departs else self.assertEqual
                check(result.stdout.decode(), vector["diagnostic"] + "\n")

    def test_equality_and_merge(self):
        for vector in vectors("operations.jsonl"):
            with self.subTest(vector["name"]):
                if vector["name"] not in DEPARTURES["operations_keep_csharp_answer"]:
                    vector["equal"] = vector.get("cpp_equal", vector["equal"])
                    vector["merged"] = vector.get("cpp_merged", vector["merged"])
                for name in ("a", "b", "merged"):
                    self.write(name, base64.b64decode(vector[name]))
                options = (*SCHEMAS, "-t", vector["type"])
                self.run_anymsg("diff", *options, "a", "b", status=0 if vector["equal"] else 1)
                self.output("merge", *options, "a", "b", "-o", "ours")
                self.output("diff", *options, "ours", "merged")
