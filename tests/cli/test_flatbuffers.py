"""The command reads what flatc writes, and flatc reads what it writes, for schemas that use every feature."""

import json
import struct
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

    def compile(self, name, source, keep_attributes=True):
        options = ["--bfbs-builtins"] if keep_attributes else []
        self.flatc("--binary", "--schema", *options, self.write(f"{name}.fbs", source))

    def ours(self, *arguments, schema="zoo.bfbs"):
        return self.output("convert", "-s", schema, *arguments)

    def test_merge_takes_a_buffer_whose_shared_strings_are_past_the_budget(self):
        self.compile("texts", "table T { texts: [string]; } root_type T;")
        count, text = 1000, "x" * 4000
        table = struct.pack("<I4H3I", 12, 6, 8, 4, 0, 8, 4, count)
        offsets = struct.pack(f"<{count}I", *range(4 * count, 0, -4))
        self.write("in.bin", table + offsets + struct.pack("<I", len(text)) + text.encode() + bytes(4))
        merged = self.output("merge", "-s", "texts.bfbs", "in.bin", "--memory-budget", "1", "--to", "json")
        self.assertEqual(json.loads(merged), {"texts": [text] * count})

    def test_an_edit_leaves_a_true_that_is_not_one_as_it_is(self):
        self.compile("flags", "table T { flags: [bool]; } root_type T;")
        table = struct.pack("<I4H3I", 12, 6, 8, 4, 0, 8, 4, 4)
        self.write("in.bin", table + bytes([8, 0, 9, 0]))
        self.output("set", "-s", "flags.bfbs", "in.bin", "flags[1]=true", "flags[2]=false", "-o", "out.bin")
        self.assertEqual(self.read("out.bin"), table + bytes([8, 1, 0, 0]))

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
        self.compile("plain", SOURCE, keep_attributes=False)
        for name in ("a", "abcde", "abcdefghi"):
            self.write("in.json", json.dumps({"name": name, "genes": ANIMAL["genes"]}))
            written = self.ours("in.json", "--to", "flatbuffer", schema="plain.bfbs")
            self.assertEqual(written.index(bytes(ANIMAL["genes"])) % 16, 0)

    def test_bytes_in_a_struct_get_no_alignment_of_their_own(self):
        self.compile("pixel", "struct Pixel { rgb: [ubyte:3]; } table Image { first: Pixel; }", keep_attributes=False)
        self.assertIn("  rgb: [ubyte:3];\n", self.text("schema", "pixel.bfbs", "-t", "Pixel"))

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

    def test_any_trailing_byte_but_zero_is_reported(self):
        buffer = self.ours("in.json", "--to", "flatbuffer")
        zoo = ("-s", "zoo.bfbs")
        self.write("plain.bin", buffer)
        self.output("diff", *zoo, "plain.bin", self.write("padded.bin", buffer + bytes(8)))
        self.write("summed.bin", buffer + b"\xde\xad\xbe\xef")
        self.assertIn("bytes after the buffer", self.run_anymsg("dump", *zoo, "summed.bin").stdout.decode())
        self.assertIn("does not describe", self.run_anymsg("diff", *zoo, "plain.bin", "summed.bin", status=1).stderr)
        self.assertIn("bytes after the buffer", self.error("set", *zoo, "summed.bin", "name=" + "long" * 9, "-o", "summed.bin"))
        self.assertIn("cannot carry", self.run_anymsg("convert", *zoo, "summed.bin", "--to", "json").stderr)

    def test_a_header_that_no_field_reaches_counts_in_all_but_fingerprints(self):
        buffer = bytes.fromhex("100000005a4f4f31000006000800040006000000040000000100000061000000")
        zoo = ("-s", "zoo.bfbs")
        for name, header in (("zeros.bin", bytes(160)), ("a.bin", bytes(159) + b"\1"), ("b.bin", bytes(158) + b"\1\0")):
            self.write(name, (16 + len(header)).to_bytes(4, "little") + buffer[4:8] + header + buffer[8:])
        self.output("diff", *zoo, self.write("plain.bin", buffer), "zeros.bin")
        self.assertIn("162 bytes that no field reaches", self.run_anymsg("diff", *zoo, "a.bin", "b.bin", status=1).stdout.decode())
        self.assertIn("that no field reaches", self.error("convert", *zoo, "a.bin", "-o", "out.bin"))
        prefixed = self.write("a.stream", len(self.read("a.bin")).to_bytes(4, "little") + self.read("a.bin"))
        for reading in (("a.bin",), ("--from", "flatbuffer-stream", prefixed)):
            hashed = self.run_anymsg("hash", *zoo, *reading)
            self.assertEqual(hashed.stdout.decode().split()[0], "f138b6eb1a902a5764382a814f64ac58")
            self.assertIn("fingerprints may leave it out", hashed.stderr)

    def test_fingerprints_count_trailing_bytes_as_release_0_1_did(self):
        buffer = bytes.fromhex("100000005a4f4f31000006000800040006000000040000000100000061000000")
        for rest, expected in (
            (b"", "f138b6eb1a902a5764382a814f64ac58"),
            (b"\xde\xad\xbe\xef", "f138b6eb1a902a5764382a814f64ac58"),
            (b"x" * 5, "2d87b863e2236c6986778ae0acdf6439"),
            (b"x" * 20, "2bda8321ffed09d6e4008423ca36a379"),
            (bytes(80), "c726bc1e394249a7dc01941d849aafab"),
        ):
            printed = self.run_anymsg("hash", "-s", "zoo.bfbs", self.write("a.bin", buffer + rest)).stdout
            self.assertEqual(printed.decode().split()[0], expected, rest)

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

    def test_schemas_share_an_included_enum(self):
        self.write("common.fbs", "enum E: byte { X, Y } table C { e: E; }")
        self.compile("A", 'include "common.fbs"; table A { c: C; } root_type A;')
        self.compile("B", 'include "common.fbs"; table B { c: C; e: E; } root_type B;')
        self.assertEqual(self.text("schema", "-s", "A.bfbs", "-s", "B.bfbs", "-t", "B").count("enum E"), 1)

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


class Attributes(CommandTest):
    """These tests cover the attributes that change how flatc reads JSON, such as hash, flexbuffer and key."""

    SCHEMA = ("-s", ROOT / "tests/schemas/attributes.b64")

    def round_trip(self, crate):
        self.output("convert", *self.SCHEMA, self.write("in.json", json.dumps(crate)), "-o", "out.bin")
        return json.loads(self.output("convert", *self.SCHEMA, "out.bin", "--to", "json"))

    def flatc(self, mode, *arguments):
        """Runs flatc on the schema without its keys, since flatc 2 cannot sort by a struct or an array."""
        source = (ROOT / "tests/schemas/attributes.fbs").read_text().replace(" (key)", "")
        subprocess.run(["flatc", "--strict-json", mode, self.write("a.fbs", source), *arguments], cwd=self.folder, check=True)

    def test_hashes_and_embedded_buffers_mean_what_they_mean_to_flatc(self):
        for extra in ([1, 2, 3], {"a": [1.5, "x", True], "b": -7}, "text"):
            crate = {"id": "123", "wide_id": "name", "extra": extra, "inner": {"id": 5}}
            ours = self.round_trip(crate)
            self.flatc("--binary", "in.json")
            self.output("diff", *self.SCHEMA, "in.bin", "in.json")
            self.flatc("--json", "--raw-binary", "--", "out.bin")
            self.assertEqual(json.loads(self.read("out.json")), ours)
            self.assertEqual((ours["extra"], ours["inner"]), (extra, {"id": 5}))

    def test_the_byte_arrays_of_release_0_1_read_as_before(self):
        self.write("in.json", '{"extra": {"a": 1}, "inner": {"id": 5}}')
        self.flatc("--binary", "in.json")
        self.write("old.json", '{"extra":[97,0,1,3,1,1,1,1,4,2,36,1],"inner":[12,0,0,0,0,0,6,0,8,0,4,0,6,0,0,0,5,0,0,0]}')
        self.output("diff", *self.SCHEMA, "in.bin", "old.json")

    def test_enums_from_two_to_the_63rd(self):
        """flatc 2 cannot read these values, so the test does not compare with it."""
        crate = {"flags": "Low Top", "level": "Highest"}
        self.assertEqual(self.round_trip({"flags": 2**63 + 1, "level": 2**64 - 1}), crate)
        self.assertEqual(self.round_trip(crate), crate)
        numbers = self.output("convert", *self.SCHEMA, "in.json", "--enums-as-numbers")
        self.assertEqual(json.loads(numbers), {"flags": 2**63 + 1, "level": 2**64 - 1})
        self.assertIn("High = 9223372036854775808", self.text("schema", *self.SCHEMA, "-t", "Crate"))

    def test_struct_and_array_keys_are_sorted_member_by_member(self):
        crate = {
            "by_pair": [{"pair": pair} for pair in ([-1, 5], [1, -2], [1, 2])],
            "by_place": [{"place": {"row": row, "depth": depth}} for row, depth in ((-3, 9), (2, -1), (2, 0.5))],
        }
        self.assertEqual(self.round_trip({name: items[::-1] for name, items in crate.items()}), crate)
