"""Tables, filters, sizes, edits in place and the reports of diff, through the command."""

import csv
import io
import json
import os
import random
import struct

from support import ROOT, CommandTest

SCHEMA = """syntax = "proto3"; import "google/protobuf/any.proto";
message M { int32 id = 1; string s = 2; M child = 3; bytes data = 4; repeated float f = 5; google.protobuf.Any any = 6;
            repeated M more = 7; }"""


def lines(ids):
    return "".join(json.dumps({"id": n}) + "\n" for n in ids)


class Inspecting(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("m.proto", SCHEMA)

    def m(self, command, *arguments, **options):
        return self.text(command, "-s", "m.proto", *arguments, **options)

    def differences(self, before, after, *flags, suffix="json"):
        texts = [text if isinstance(text, str) else json.dumps(text) for text in (before, after)]
        files = [self.write(f"a.{suffix}", texts[0]), self.write(f"b.{suffix}", texts[1])]
        return self.m("diff", *files, *flags, status=1).splitlines()

    def test_csv_reads_back(self):
        texts = ["a,b", 'say "x"', "two\r\nlines", " é ", "", "@SUM(1)", " -1"]
        self.write("m.jsonl", "".join(json.dumps({"id": -1, "s": text}) + "\n" for text in texts))
        self.m("get", "m.jsonl", "s", "child.id", "id", "-o", "m.csv")
        rows = list(csv.reader(io.StringIO(self.read("m.csv").decode(), newline="")))
        self.assertEqual(rows, [["s", "child.id", "id"], *([text, "", "-1"] for text in [*texts[:5], "'@SUM(1)", "' -1"])])

    def test_every_command_chooses_records(self):
        self.m("convert", self.write("m.jsonl", lines(range(1, 9))), "-o", "m.tfrecord")
        chosen = ("--where", "id > 2 && id != 4", "--limit", "2")
        for name in ("m.jsonl", "m.tfrecord"):
            self.assertEqual(self.m("get", name, "id", *chosen), "3\n5\n")
            self.assertEqual(self.m("dump", name, name, "--indent", "0", *chosen), '{"id":3}\n{"id":5}\n')
            self.assertEqual(self.m("merge", name, "--to", "jsonl", *chosen), '{"id":5}\n')
            self.assertEqual([line[-2:] for line in self.m("hash", name, *chosen).splitlines()], [":3", ":5"])
            self.assertEqual(self.m("get", name, "id", "--with-path", "--limit", "1"), '{"record":1,"path":"id","value":1}\n')
        self.assertEqual(self.m("diff", "m.jsonl", self.write("n.jsonl", lines([3, 5, 9])), *chosen), "")
        self.assertEqual(json.loads(self.m("size", "m.tfrecord", "--json", *chosen))["bytes"], 4)
        edited = self.m("set", "m.jsonl", "id=9", *chosen)
        self.assertEqual([json.loads(line)["id"] for line in edited.splitlines()], [1, 2, 9, 4, 9, 6, 7, 8])
        self.assertIn('filter "id > 1 || nme": column 11', self.error("get", "-s", "m.proto", "m.jsonl", "id", "--where", "id > 1 || nme"))

    def test_sizes_add_up_to_the_file(self):
        def total(part):
            self.assertEqual(sum(map(total, part.get("parts", []))) or part["bytes"], part["bytes"])
            return part["bytes"]

        self.m("convert", self.write("m.jsonl", lines(range(300))), "-o", "m.tfrecord")
        self.output("convert", ROOT / "examples/data/model.json", "-o", "m.tflite")
        self.assertEqual(total(json.loads(self.m("size", "m.tfrecord", "--json"))), len(self.read("m.tfrecord")))
        self.assertEqual(total(json.loads(self.text("size", "m.tflite", "--json"))), len(self.read("m.tflite")))
        self.assertRegex(self.m("size", "m.tfrecord"), r"\n4800 +86\.\d%    <framing>\n")

    def test_size_gives_up_the_deepest_levels_of_a_recursive_type(self):
        rng = random.Random(1)
        stream, first_tags = b"", []
        for _ in range(2000):
            record = b""
            for _ in range(40):
                record = bytes([rng.choice(b"\x1a\x3a"), len(record)]) + record
            stream += bytes([len(record)]) + record
            first_tags.append(record[0])
        result = self.run_anymsg("size", "-s", "m.proto", self.write("a.delimited", stream), "--json")
        self.assertRegex(result.stderr, r"only \d+ levels are shown")
        self.assertLess(result.stdout.count(b'"path"'), 20_000)
        sizes = {part["path"]: part["bytes"] for part in json.loads(result.stdout)["parts"]}
        self.assertEqual(sizes, {"child": 80 * first_tags.count(0x1A), "more[*]": 80 * first_tags.count(0x3A), "<framing>": 2000})

    def test_set_keeps_json_unless_a_style_is_asked_for(self):
        self.write("m.json", '{ "s": "a",\r\n  "id": 1 }')
        self.assertEqual(self.m("set", "m.json", "id=2"), '{ "s": "a",\r\n  "id": 2 }')
        self.assertEqual(self.m("set", "m.json", "id=2", "--indent", "0"), '{"id":2,"s":"a"}\n')
        self.assertIn("text:SAME", self.run_anymsg("set", "-s", "m.proto", "m.json", 'data="SAME"').stderr)

    def test_streams_realign(self):
        old = list(range(1, 3000))
        new = [*old[:10], -1, *old[10:20], -2, -3, *old[21:500], *old[1200:]]
        report = self.differences(lines(old), lines(new), suffix="jsonl")
        self.assertEqual(report[:3], ['+ record 11: {"id":-1}', "~ record 21: id: 21 -> -2", '+ record 23: {"id":-3}'])
        self.assertEqual(report[3:], [f'- record {n}: {{"id":{n}}}' for n in range(501, 1201)])

    def test_long_values_and_weights(self):
        def weights(*values):
            return {"data": struct.pack(f"<{len(values)}f", *values).hex()}

        as_floats = ("--hex", "data", "--as", "f32", "--tolerance", "0.01")
        self.assertEqual(
            self.differences(weights(1, 2, 3, 4), weights(1.001, 2.5, 3, 2), *as_floats),
            ["~ data: 2 of 4 f32 values differ, the first at byte 4; largest error 2"],
        )
        self.assertEqual(self.m("diff", "a.json", "b.json", *as_floats[:-1], "2"), "")
        as_bytes = ("diff", "-s", "m.proto", "a.json", "b.json", "--hex", "data")
        self.assertIn("only with --as", self.run_anymsg(*as_bytes, "--tolerance", "2", status=1).stderr)
        self.assertEqual(self.run_anymsg(*as_bytes, status=1).stderr, "")
        self.assertEqual(
            self.differences({"s": "a" * 200 + "b"}, {"s": "a" * 200 + "c"}), ['~ s: 1 of 201 bytes differs, at byte 200: "b" -> "c"']
        )

    def test_a_tolerance_keeps_lists_of_messages_aligned(self):
        old = [{"f": [n]} for n in range(5)]
        new = [{"id": 1}, *({"f": [n + 0.001]} for n in range(5)), {"id": 2}]
        self.assertEqual(
            self.differences({"more": old}, {"more": new}, "--tolerance", "0.01"), ['+ more[0]: {"id":1}', '+ more[6]: {"id":2}']
        )

    def test_paths_to_ignore_reach_into_any(self):
        old, new = ({"any": {"@type": "x/M", "id": n, "s": s}} for n, s in ((1, "a"), (2, "b")))
        for path in ("any.(M).id", "..id"):
            self.assertEqual(self.differences(old, new, "--ignore", path), ['~ any.(M).s: "a" -> "b"'])
        self.assertIn("--inside-any", self.run_anymsg("diff", "-s", "m.proto", "a.json", "b.json", status=1).stderr)

    def test_a_terminal_gets_colours_unless_refused(self):
        colourful = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}

        def shown(**environment):
            screen, terminal = self.open_terminal()
            self.run_anymsg("dump", "-s", "m.proto", "m.json", "--indent", "0", stdout=terminal, env=colourful | environment)
            return os.read(screen, 1000)

        self.write("m.json", r'{"id": 1, "s": "\":"}')
        self.assertEqual(shown(), b'{\x1b[1;34m"id"\x1b[0m:\x1b[36m1\x1b[0m,\x1b[1;34m"s"\x1b[0m:\x1b[32m"\\":"\x1b[0m}\r\n')
        self.assertEqual(shown(NO_COLOR="1"), b'{"id":1,"s":"\\":"}\r\n')
