"""A schema with every feature, both ways against flatc."""

import json
import subprocess

from support import ROOT, CommandTest

SOURCE = (ROOT / "tests/schemas/zoo.fbs").read_text()
POINT = {"x": -1, "y": 0.5}
ANIMAL = {
    "name": "Émile",
    "legs": 0,
    "weight": 0.25,
    "tag": 2**64 - 1,
    "height": 0,
    "diet": "Plants Fish",
    "mood": "Grim",
    "pen": {"corners": [POINT, {"x": 0, "y": 0}], "codes": [1, 0, 255], "centre": POINT, "open": True},
    "trail": [POINT, POINT, POINT],
    "slots": [{"id": -2, "used": False}, {"id": 9, "used": True}],
    "keepers": [{"name": "a"}, {"name": "b", "age": 0}],
    "ranks": [{"level": 0}, {"level": 5}, {"level": 6}],
    "sounds": ["", "longer than fifteen bytes"],
    "awake": [True, False],
    "genes": [222, 173, 190, 239],
    "best_type": "Keeper",
    "best": {"name": "best"},
    "friends_type": ["Keeper", "Note", "Spot"],
    "friends": [{"name": "k"}, "hello", POINT],
    "young": [{"name": "", "sounds": [], "genes": []}],
}


class FlatBuffers(CommandTest):
    def setUp(self):
        super().setUp()
        self.compile("zoo", SOURCE)
        self.write("in.json", json.dumps(ANIMAL))

    def flatc(self, *arguments):
        subprocess.run(["flatc", "--no-warnings", *arguments], cwd=self.folder, check=True)

    def compile(self, name, source, *options):
        self.flatc("--binary", "--schema", *(options or ["--bfbs-builtins"]), self.write(f"{name}.fbs", source))

    def ours(self, *arguments, schema="zoo.bfbs"):
        return self.output("convert", "-s", schema, *arguments)

    def assert_flatc_reads_the_animal(self, *options):
        """flatc 2 prints only single unions of tables; the unit tests give the rest to generated code."""
        plain = SOURCE.replace("friends: [Friend];", "friends_type: [ubyte]; friends: [uint];")
        self.write("flat.fbs", plain.replace(", Spot: Point, Note: string", ""))
        self.flatc("--json", "--strict-json", *options, "flat.fbs", "--", "out.bin")
        read = json.loads(self.read("out.json"))
        self.assertEqual(read | {"friends": None}, ANIMAL | {"friends": None, "friends_type": [1, 3, 2]})

    def test_we_read_what_flatc_writes(self):
        self.flatc("--binary", "zoo.fbs", "in.json")
        self.assertEqual(json.loads(self.ours("in.bin", "--to", "json")), ANIMAL)

    def test_flatc_reads_what_we_write(self):
        self.ours("in.json", "-o", "out.bin")
        self.assert_flatc_reads_the_animal()
        self.assertEqual(self.read("out.bin").index(bytes(ANIMAL["genes"])) % 32, 0)

    def test_size_prefixes(self):
        self.flatc("--binary", "--size-prefixed", "zoo.fbs", "in.json")
        self.ours("in.bin", "--size-prefixed", "-o", "out.bin")
        self.assert_flatc_reads_the_animal("--size-prefixed")

    def test_keys_are_sorted_and_member_order_is_free(self):
        shuffled = {k: v[::-1] if k in ("slots", "keepers", "ranks") else v for k, v in reversed(ANIMAL.items())}
        self.ours(self.write("in.json", json.dumps(shuffled)), "-o", "out.bin")
        self.assert_flatc_reads_the_animal()

    def test_floats_are_exact(self):
        for value in (1.2345678e-12, "nan", "-inf"):
            animal = {"name": "", "scale": value}
            self.ours(self.write("in.json", json.dumps(animal)), "-o", "out.bin")
            self.assertEqual(json.loads(self.ours("out.bin", "--to", "json")), animal)

    def test_without_attributes_bytes_are_aligned_to_16(self):
        self.compile("plain", SOURCE, "--no-warnings")
        for name in ("a", "abcde", "abcdefghi"):
            self.write("in.json", json.dumps({"name": name, "genes": ANIMAL["genes"]}))
            written = self.ours("in.json", "--to", "flatbuffer", schema="plain.bfbs")
            self.assertEqual(written.index(bytes(ANIMAL["genes"])) % 16, 0)

    def test_printed_schema_compiles_to_the_same(self):
        printed = self.text("schema", "-s", "zoo.bfbs", "-t", "Animal")
        self.compile("again", printed)
        to_buffer = ("in.json", "--to", "flatbuffer")
        self.assertEqual(self.ours(*to_buffer, schema="again.bfbs"), self.ours(*to_buffer))

    def test_nothing_is_lost_silently(self):
        self.compile("old", SOURCE.replace("  young: [Animal];\n  scale: float;\n", ""))
        self.compile("fewer", SOURCE.replace(", Note: string", ""))
        self.flatc("--binary", "zoo.fbs", "in.json")
        self.write("long.bin", self.read("in.bin") + b"weights!" * 9)
        tagged = self.ours(self.write("tag.json", '{"name": "", "tag": 64}'), "--to", "flatbuffer")
        self.write("offset.bin", tagged.ljust(68, b"\0"))
        for schema, file, note in (
            ("old.bfbs", "in.bin", "field id 20, which the schema lacks"),
            ("fewer.bfbs", "in.bin", "union member 3, which the schema lacks"),
            ("zoo.bfbs", "long.bin", "bytes after the buffer"),
            ("zoo.bfbs", "offset.bin", "bytes after the buffer"),
        ):
            shown = self.run_anymsg("dump", "-s", schema, file)
            self.assertIn(note, shown.stdout.decode())
            self.assertIn("does not describe", shown.stderr)
            self.assertIn(note, self.error("convert", "-s", schema, file, "-o", "out.bin"))
            self.ours(file, "--discard-unknown", "-o", "out.bin", schema=schema)

    def test_trailing_data_counts_and_long_byte_vectors_are_one_change(self):
        buffer = self.ours("in.json", "--to", "flatbuffer")
        files = [self.write(f"{fill}.bin", buffer + fill.encode() * 40) for fill in "AB"]
        self.assertIn("does not describe", self.run_anymsg("diff", "-s", "zoo.bfbs", *files, status=1).stderr)
        files = [self.write(f"{n}.json", json.dumps({"name": "a", "tag": 46, "genes": [n] * 999})) for n in (1, 2)]
        self.assertRegex(self.text("diff", "-s", "zoo.bfbs", *files, status=1), r"^~ genes: .*\n$")

    def test_schemas_share_what_they_include(self):
        self.write("common.fbs", "table C { x: int; }")
        for name in "AB":
            self.compile(name, f'include "common.fbs"; table {name} {{ c: C; }} root_type {name};')
        self.assertEqual(self.text("schema", "-s", "A.bfbs", "-s", "B.bfbs"), "A\nB\nC\n")
        self.compile("other", "table C { y: int; }")
        self.assertIn("A.bfbs defines C differently", self.run_anymsg("schema", "-s", "A.bfbs", "-s", "other.bfbs").stderr)

    def test_mistakes_are_explained(self):
        def error_for(animal):
            return self.error("convert", "-s", "zoo.bfbs", self.write("x.json", json.dumps(animal)), "-o", "x.bin")

        self.assertIn("name: this required field is missing", error_for({}))
        self.assertIn('needs its type, as "best_type"', error_for({"name": "", "best": {}}))
        self.assertIn("pen.codes: the array has 1 element, not 3", error_for({"name": "", "pen": {"codes": [1]}}))
        self.assertIn("is a FlatBuffers type", self.error("convert", "-s", "zoo.bfbs", "in.json", "--to", "text"))
        self.assertIn("is a protobuf type", self.error("dump", "-t", "GraphDef", "--from", "flatbuffer", "-"))
        self.assertIn('where zoo.Animal has "ZOO1"', self.error("dump", "-s", "zoo.bfbs", "-", stdin="\0" * 8))

    def test_schemas_must_agree_on_an_enum(self):
        for name, values in (("one", "A, B"), ("same", "A, B"), ("other", "B, A")):
            self.compile(name, f"enum E: byte {{ {values} }} table {name} {{ e: E; }}")
        self.assertEqual(self.text("schema", "-s", "one.bfbs", "-s", "same.bfbs"), "one\nsame\n")
        warning = self.run_anymsg("schema", "-s", "one.bfbs", "-s", "other.bfbs").stderr
        self.assertIn("other.bfbs: one.bfbs defines E differently", warning)
