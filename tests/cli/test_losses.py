"""The command says whenever its output lacks something that its input had."""

import json

from support import CommandTest

SCHEMA = """
syntax = "proto3";
import "google/protobuf/any.proto";
enum Colour { NONE = 0; RED = 1; }
message M {
  int32 id = 1;
  bool flag = 2;
  optional int32 kept = 3;
  repeated M items = 4;
  google.protobuf.Any any = 5;
  Colour colour = 6;
  reserved "retired";
}
"""
M = ("-s", "m.proto", "-t", "M")
LACKS = "the output lacks it"


def packed(payload):
    """Encodes an M whose field `any` holds the payload, which is another M."""
    wrapper = b"\x0a\x02/M\x12" + bytes([len(payload)]) + payload
    return b"\x2a" + bytes([len(wrapper)]) + wrapper


class Losses(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("m.proto", SCHEMA)

    def warnings(self, command, *arguments):
        return self.run_anymsg(command, *M, *arguments).stderr

    def test_a_default_that_text_output_lacks_is_named(self):
        for name, contents, place in (
            ("a.txtpb", "flag: false", "flag"),
            ("a.json", '{"items": [{}, {"colour": "NONE"}]}', "items[1].colour"),
            ("a.txtpb", "items { id: 0 } items { id: 0 }", "items[0].id and 1 more like it"),
            ("a.txtpb", "any { [x/M] { id: 0 } }", "any.(M).id"),
        ):
            self.assertIn(f"{place}: {LACKS}", self.warnings("convert", self.write(name, contents), "-o", "b.txtpb"))

    def test_what_is_kept_or_means_the_same_is_no_warning(self):
        self.assertEqual(self.text("convert", *M, self.write("a.txtpb", "kept: 0 id: 1")), "id: 1\nkept: 0\n")
        self.write("a.txtpb", "id: 0")
        self.assertEqual(self.output("convert", *M, "a.txtpb", "--to", "binary"), b"")
        self.assertEqual(self.text("set", *M, "a.txtpb", "id=2"), "id: 2")

    def test_set_and_merge_name_defaults_too(self):
        self.write("a.txtpb", "id: 1")
        self.assertEqual(self.text("set", *M, "a.txtpb", "id=0"), "id: 0")
        self.assertIn(f"id: {LACKS}", self.warnings("set", self.write("a.json", "{}"), "id=0", "--to", "text"))
        complaint = self.warnings("merge", "a.txtpb", self.write("b.txtpb", "id: 0 flag: false"))
        self.assertIn("b.txtpb: id: it does not replace the earlier value", complaint)
        self.assertIn(f"flag: {LACKS}", complaint)

    def test_comments_and_reserved_names(self):
        complaint = self.warnings("convert", self.write("a.txtpb", "retired: 3  # why"))
        self.assertIn("a.txtpb: retired: passed over, since the schema reserves that name", complaint)
        self.assertIn("a.txtpb: its comments are not in the output", complaint)

    def test_ignore_unknown_covers_enum_values_in_text(self):
        self.write("a.txtpb", "colour: BLUE id: 1")
        self.assertIn("BLUE", self.error("convert", *M, "a.txtpb"))
        self.assertEqual(json.loads(self.output("convert", *M, "a.txtpb", "--ignore-unknown", "--to", "json")), {"id": 1})

    def test_discard_unknown_reaches_into_any(self):
        discard = ("convert", *M, "-", "--discard-unknown")
        self.assertEqual(self.output(*discard, stdin=packed(packed(b"\x08\x01\x7a\x01!"))), packed(packed(b"\x08\x01")))
        self.assertIn("any.(M)", self.error(*discard, stdin=packed(b"\x7a\x05!")))
