"""Schemas inside generated code, .proto source, and the schema command."""

import os
import re
import subprocess

from support import ROOT, CommandTest

PROTOC = os.environ["PROTOC"]
UNIT = 'syntax = "proto2"; package lab; enum Unit { METRE = 1; }'
READING = """
syntax = "proto2";
package lab;
import "parts/unit.proto";
import "google/protobuf/timestamp.proto";
message Reading {
  optional string place = 1 [default = "Zürich \\"€\\"?"];
  optional bytes mark = 2 [default = "\\377\\000"];
  optional Unit unit = 3;
  optional google.protobuf.Timestamp taken_at = 4;
  map<string, int32> counts = 5 [json_name = "größen"];
}
""" + "".join(f"message Filler{n} {{ optional int32 a_field_with_a_long_name = 1; }}\n" for n in range(900))
SAMPLE = 'unit: METRE taken_at { seconds: 1 } counts { key: "k" value: 2 }'


class Schemas(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("src/parts/unit.proto", UNIT)
        self.write("src/reading.proto", READING)
        self.write("sample.txtpb", SAMPLE)
        self.generate("--include_imports", "-oset.binpb")

    def generate(self, *options):
        subprocess.run([PROTOC, "-Isrc", *options, "reading.proto", "parts/unit.proto"], cwd=self.folder, check=True)

    def results(self, *schema):
        options = (*schema, "-t", "Reading")
        return self.text("schema", *options), self.text("dump", *options, "sample.txtpb")

    def rewrite(self, folder, change):
        """Applies `change` to the text of each file in the folder, and checks that it had an effect."""
        texts = {path: path.read_bytes().decode() for path in (self.folder / folder).rglob("*.*")}
        self.assertTrue(any(change(text) != text for text in texts.values()), f"nothing changed in {folder}")
        for path, text in texts.items():
            path.write_bytes(change(text).encode())

    def test_generated_code_gives_what_its_descriptor_set_gives(self):
        expected = self.results("-s", "set.binpb")
        self.assertIn('[default = "Zürich \\"€\\"?"]', expected[0])
        for language in ("csharp", "java", "python"):
            with self.subTest(language):
                for suffix in ("cs", "java", "py"):
                    self.write(f"{language}/other.{suffix}", 'descriptorData = "x"; // serialized_pb=None')
                self.generate(f"--{language}_out={language}")
                self.assertEqual(self.results("-s", language), expected)
                self.rewrite(language, lambda text: "\ufeff" + text.replace("\n", "\r\n"))
                self.assertEqual(self.results("-s", language), expected)
                self.assertEqual(self.results("-s", language, "-s", "set.binpb"), expected)
        java = next((self.folder / "java").rglob("ReadingOuterClass.java")).read_text()
        self.assertRegex(java, r'",\n\s+"', "the descriptor should be large enough for Java to split")

    def test_csharp_as_old_generators_and_web_pages_give_it(self):
        self.write("cs/empty.cs", "")
        self.generate("--csharp_out=cs")
        expected = self.results("-s", "set.binpb")
        self.rewrite("cs", lambda text: re.sub(r'",\s+"', '" + "', text.replace("string.Concat(", "(")))
        self.assertEqual(self.results("-s", "cs"), expected)
        self.rewrite("cs", lambda text: text.replace("global::System.Convert.", "global :: System\n. Convert\u00a0.\t"))
        self.assertEqual(self.results("-s", "cs"), expected)

    def test_old_python(self):
        blob = b"\n\x07a.proto\x22\x03\n\x01M"
        self.write("a_pb2.py", f"DESCRIPTOR = FileDescriptor(name='a.proto', serialized_pb=_b({repr(blob)[1:]})\n,)")
        self.assertEqual(self.text("schema", "-s", "a_pb2.py"), "M\n")
        self.assertIn("holds no descriptor", self.error("schema", "-s", self.write("b.py", "x = 1")))

    def test_proto_source(self):
        expected = self.results("-s", "set.binpb")
        self.assertEqual(self.results("-s", "src"), expected)
        self.assertEqual(self.results("-s", "src/reading.proto"), expected)
        (self.folder / "lib").mkdir()
        (self.folder / "src/parts").rename(self.folder / "lib/parts")
        self.assertIn("imports parts/unit.proto, which is under no import path", self.error("schema", "-s", "src", "-t", "Reading"))
        self.rewrite("src", lambda text: "\ufeff" + text.replace("\n", "\r\n").replace('syntax = "proto2";', ""))
        self.assertEqual(self.results("-s", "src", "-I", "lib"), expected)

    def test_a_carriage_return_alone_ends_a_comment(self):
        self.assertEqual(self.text("schema", "-s", self.write("m.proto", "// note\rmessage M {}\r")), "M\n")
        python = self.write("a_pb2.py", "AddSerializedFile( # note\rb'\\n\\x01a\\x22\\x03\\n\\x01M')\r")
        self.assertEqual(self.text("schema", "-s", python), "M\n")

    def test_names_may_start_above_the_folder_given(self):
        self.write("top/a/one.proto", 'import "a/two.proto"; message One { optional Two two = 1; }')
        self.write("top/a/two.proto", "message Two {}")
        self.assertEqual(self.text("schema", "-s", "top/a"), "One\nTwo\n")
        self.assertEqual(self.text("schema", "-s", "top/a/one.proto"), "One\nTwo\n")
        self.assertIn("tensorflow.GraphDef\n", self.text("schema", "-s", ROOT / "descriptors/tensorflow"))

    def test_proto_errors_have_a_place(self):
        self.write("bad.proto", 'syntax = "proto3";\nmessage M {\n  Gone x = 1;\n}')
        self.assertIn('bad.proto: line 3, column 3: "Gone" is not defined', self.error("schema", "-s", "bad.proto"))

    def test_one_broken_file_blocks_only_what_needs_it(self):
        self.write("cs/empty.cs", "")
        self.generate("--csharp_out=cs")
        self.write("cs/Unit.cs", self.read("cs/Unit.cs").replace(b'"Ch', b'"C!'))
        result = self.run_anymsg("dump", "-s", "cs", "-t", "Filler7", "-")
        self.assertIn("cs/Unit.cs", result.stderr)
        self.assertIn("lab.Reading did not load", self.error("dump", "-s", "cs", "-t", "Reading", "-"))

    def test_export_is_accepted_by_protoc(self):
        self.output("schema", "-s", "src", "-o", "out.binpb")
        encode = [PROTOC, "--descriptor_set_in=out.binpb", "--encode=lab.Reading", "reading.proto"]
        theirs = subprocess.check_output(encode, input=SAMPLE.encode(), cwd=self.folder)
        self.assertEqual(self.output("convert", "-s", "out.binpb", "-t", "Reading", "sample.txtpb", "--to", "binary"), theirs)

    def test_printed_proto_compiles(self):
        printed = self.text("schema", "-t", "google.protobuf.UninterpretedOption")
        self.write("printed.proto", printed)
        again = self.text("schema", "-s", "printed.proto", "-t", "UninterpretedOption")
        self.assertEqual(again.splitlines()[1:], printed.splitlines()[1:])
        nested = "message M {\n  enum E {\n    option allow_alias = true;\n\n    A = 0;\n    B = 0;\n  }\n}\n"
        self.assertIn(nested, self.text("schema", "-s", self.write("m.proto", nested), "-t", "M"))
        legacy = self.text("schema", "-s", ROOT / "tests/schemas/legacy.proto", "-t", "Legacy")
        self.assertIn("  repeated group Row = 9 {\n    optional string cell = 1;\n  }\n", legacy)
        self.assertIn("  map<int32, Switch> switches = 7;\n", legacy)

    def test_only_the_schema_command_lists_every_fault(self):
        for n in range(6):
            self.write(f"src/bad{n}.b64", "!")
        warnings = self.run_anymsg("dump", "-s", "src", "-t", "Reading", "-").stderr.splitlines()
        self.assertEqual(warnings[3:], ["anymsg: warning: the schemas have 3 more faults; `anymsg schema` lists all"])
        self.assertEqual(len(self.run_anymsg("schema", "-s", "src").stderr.splitlines()), 6)
