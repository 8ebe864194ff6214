"""What every command gets from the scan: sources, layers, --each, --decode and origins."""

import base64
import gzip
import json
import os
import pathlib
import struct
import subprocess
import zlib

from hostile import field, varint
from support import CommandTest

SCHEMA = """syntax = "proto3"; package shop; import "google/protobuf/timestamp.proto";
import "google/protobuf/any.proto";
message Order {
  int32 id = 1; repeated Item items = 2; bytes note = 3; Order previous = 4; Address to = 5;
  repeated Item gifts = 6 [debug_redact = true]; repeated google.protobuf.Any extras = 7;
}
message Item { string sku = 1; int32 count = 2; bytes note = 3; }
message Address { string city = 1; google.protobuf.Timestamp since = 2; }
message Note { string token = 1; bytes inner = 2; }
service Shop { rpc Buy(Order) returns (Item); }"""
ORDER = ("-s", "shop.proto", "-t", "Order")


def item(sku, count=0):
    return field(2, field(1, sku) + (field(2, count) if count else b""))


def masked_crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    crc ^= 0xFFFFFFFF
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def snappy_chunk(kind, data):
    return struct.pack("<I", kind | len(data) << 8) + data


def kafka(schema_id, message, indexes=b"\0"):
    value = b"\0" + struct.pack(">I", schema_id) + indexes + message
    return struct.pack(">I", len(value)) + value


class ScanTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("shop.proto", SCHEMA)

    def rows(self, *arguments, **options):
        return [json.loads(line) for line in self.text(*arguments, **options).splitlines()]


class Layers(ScanTest):
    def ids(self, data, *flags):
        return self.rows("get", *ORDER, "-", "id", *flags, stdin=data)

    def test_lines_as_people_save_them(self):
        self.assertEqual(self.ids(b"\xef\xbb\xbfCAE=\r\n\r\n  CAI= \r\nCAM", "--from", "base64+lines"), [1, 2, 3])
        self.assertEqual(self.ids(b"id: 1\n\nid: 2 # two\n", "--from", "text+lines"), [1, 2])
        self.assertEqual(self.ids(b"0801\r0802\r\r0803\r", "--from", "hex+lines"), [1, 2, 3])
        self.assertEqual(self.text("convert", *ORDER, "-", "--to", "text+lines", stdin=item("a\n")), 'items { sku: "a\\n" }\n')

    def test_a_record_of_a_stream_is_edited_as_a_file_of_its_own_is(self):
        source = "message M { int32 n = 1; repeated M parts = 2; map<string, int32> counts = 3; oneof k { string a = 4; M b = 5; } }"
        typed = ("-s", self.write("edited.proto", 'syntax = "proto3"; ' + source), "-t", "M")
        documents = '{"n": 1, "parts": [{"n": 2}, {"a": "x"}], "counts": {"z": 1, "y": 2}, "a": "x"}', '{"parts": [{}], "b": {"n": 3}}'
        records = [self.output("convert", *typed, self.write("a.json", document), "--to", "binary") for document in documents]
        records.append(b"\x12\x00\x08\x81\x00")  # This one is out of order and padded.

        def delimited(messages):
            return b"".join(bytes([len(message)]) + message for message in messages)

        self.write("a.delimited", delimited(records))
        for edit in ("n=0", "n=300", "parts[*].n=0", "parts[0].b.n=1", "parts[+]={}", "counts[a]=0", "a=", "b.n=5", "--clear=parts[0]"):
            with self.subTest(edit):
                edited = [self.output("set", *typed, self.write("one.binpb", record), edit) for record in records]
                self.assertEqual(self.output("set", *typed, "a.delimited", edit), delimited(edited))
                chosen = self.output("set", *typed, "a.delimited", edit, "--where", "@record == 2")
                self.assertEqual(chosen, delimited([records[0], edited[1], records[2]]))

    def test_an_edit_of_a_line_is_not_lost_in_its_comment(self):
        edit = ("set", *ORDER, "-", "--from", "text+lines", "note=text:a")
        self.assertEqual(self.output(*edit, stdin="id: 1\r\n"), b'id: 1 note: "a"\r\n')
        self.assertEqual(self.output(*edit, stdin="id: 1\rid: 2\r").splitlines(), [b'id: 1 note: "a"', b'id: 2 note: "a"'])
        result = self.run_anymsg(*edit, stdin="id: 1 # one\n")
        self.assertEqual((result.stdout, "written anew" in result.stderr), (b'id: 1 note: "a"\n', True))

    def test_comments_of_lines_are_not_lost_in_silence(self):
        self.assertIn("comments", self.run_anymsg("convert", *ORDER, "-", "--from", "text+lines", stdin="id: 1\nid: 2 # two\n").stderr)

    def test_a_file_that_replaces_itself_keeps_its_compression(self):
        self.write("dump", gzip.compress(b"\0\2\x08\1"))
        self.output("set", *ORDER, "--from", "u16be", "dump", "id=2", "-o", "dump")
        self.assertEqual(gzip.decompress(self.read("dump")), b"\0\2\x08\2")

    def test_flatbuffers_in_a_framing(self):
        model = self.output("convert", self.write("m.json", '{"version": 3}'), "-t", "tflite.Model", "--to", "flatbuffer")
        framed = self.output("convert", "m.json", "-t", "tflite.Model", "--to", "u32be")
        self.assertEqual(framed, struct.pack(">I", len(model)) + model)
        self.assertEqual(self.rows("get", "-t", "tflite.Model", "--from", "u32be", "-", "version", stdin=framed), [3])

    def test_a_bad_line_is_named_after_the_good_ones(self):
        result = self.run_anymsg("get", *ORDER, self.write("a", "0801\n\n08zz\n0803\n"), "id", "--from", "hex+lines", status=2)
        self.assertEqual(result.stdout, b"1\n")
        self.assertIn("a: record 2: byte 6: line 3: ", result.stderr)
        self.assertEqual(self.run_anymsg("get", *ORDER, "a", "id", "--from", "hex+lines", "--skip-bad").stdout, b"1\n3\n")

    def test_what_a_framing_cannot_carry(self):
        result = self.run_anymsg("convert", *ORDER, "-", "--from", "delimited", "--to", "hex+lines", stdin=b"\0\2\x08\1")
        self.assertIn("1 empty record", result.stderr)
        self.assertIn("16 bits", self.error("convert", *ORDER, "-", "--to", "u16be", stdin=item("a" * 70_000)))
        self.assertIn("a line holds text", self.error("dump", *ORDER, "-", "--from", "gzip+lines"))
        self.assertIn("only wrappers can follow", self.error("dump", *ORDER, "-", "--from", "u32be+grpc"))

    def test_lz4_as_its_command_has_it(self):
        data = b"".join(field(1, field(1, number))[1:] for number in range(1, 50_000))
        packed = subprocess.check_output(["lz4", "-q", "-BD", "-B4"], input=data)
        self.assertEqual(self.output("convert", *ORDER, "-", "--from", "delimited", stdin=packed * 2), data * 2)
        written = self.output("convert", *ORDER, "-", "--from", "delimited", "--to", "delimited+lz4", stdin=data)
        self.assertEqual(subprocess.check_output(["lz4", "-qd"], input=written), data)
        self.assertIn("cut short", self.error("hash", *ORDER, "-", "--from", "delimited", stdin=packed[:-3]))

    def test_snappy_in_both_forms(self):
        message = item("abcabcabca")
        # A literal of 7 bytes, and then a copy of 7 bytes from 3 back.
        block = varint(len(message)) + bytes([6 << 2]) + message[:7] + bytes([1 | 3 << 2, 3])
        start = snappy_chunk(0xFF, b"sNaPpY")
        framed = (
            start
            + snappy_chunk(0, masked_crc32c(message) + block)
            + snappy_chunk(0xFE, b"\0\0")
            + start
            + snappy_chunk(1, masked_crc32c(b"\x08\1") + b"\x08\1")
        )
        self.assertEqual(self.output("convert", *ORDER, "-", "--from", "snappy", "--to", "binary", stdin=block), message)
        self.assertEqual(self.output("convert", *ORDER, "-", "--to", "binary", stdin=framed), b"\x08\1" + message)
        self.assertIn("checksum", self.error("dump", *ORDER, "-", stdin=framed[:-1] + b"\2"))
        self.assertIn("--from snappy", self.error("dump", *ORDER, "-", stdin=block))
        self.assertEqual(self.output("convert", *ORDER, "-", "--to", "snappy", stdin=b"\x08\1"), b"\2\4\x08\1")
        self.assertEqual(
            self.output("convert", *ORDER, "-", "--to", "delimited+snappy", stdin=b"\x08\1"),
            start + snappy_chunk(0, masked_crc32c(b"\2\x08\1") + b"\3\x08\2\x08\1"),
        )

    def test_each_record_keeps_its_envelope(self):
        dump = kafka(7, b"\x08\1") + kafka(8, b"\x08\2")
        self.assertEqual(self.output("convert", *ORDER, "-", "--from", "confluent+u32be", stdin=dump), dump)
        edited = self.output("set", *ORDER, "-", "--from", "confluent+u32be", "--where", "id == 2", "id=3", stdin=dump)
        self.assertEqual(edited, kafka(7, b"\x08\1") + kafka(8, b"\x08\3"))

    def test_a_record_of_another_type_is_not_misread(self):
        self.write("dump", kafka(7, field(1, 1)) + kafka(7, field(1, "sku"), indexes=b"\2\2"))
        self.assertIn(
            "record 2: byte 23: its envelope names another type",
            self.error("dump", "-s", "shop.proto", "--from", "confluent+u32be", "dump"),
        )
        (info,) = self.rows("info", "-s", "shop.proto", "--from", "confluent+u32be", "dump", "--json")
        self.assertEqual(
            [(each["type"], each["records"], each["schemaId"]) for each in info["channels"]], [("shop.Order", 1, 7), ("shop.Item", 1, 7)]
        )

    def test_hints(self):
        messages = [field(1, number) + item("sku", number) for number in (1, 2, 3)]
        for name, data in {
            "u32le": b"".join(struct.pack("<I", len(each)) + each for each in messages),
            "u64be": b"".join(struct.pack(">Q", len(each)) + each for each in messages),
            "confluent+u32be": b"".join(kafka(7, each) for each in messages),
            "base64+lines": b"".join(base64.b64encode(each) + b"\n" for each in messages),
            "hex+lines": b"".join(each.hex().encode() + b"\n" for each in messages),
            "gzip+base64+lines": b"".join(base64.b64encode(gzip.compress(each)) + b"\n" for each in messages),
        }.items():
            self.assertIn(f"so try --from {name}\n", self.error("dump", *ORDER, "-", stdin=data))
            self.assertIn(f"so try --from {name}\n", self.error("guess", "-s", "shop.proto", "-", stdin=data))
        self.assertIn("an MCAP recording", self.error("dump", *ORDER, "-", stdin=b"\x89MCAP0\r\n\1" + bytes(20)))
        self.assertIn('identifier "ET12"', self.error("dump", *ORDER, "-", stdin=b"\x0c\0\0\0ET12" + bytes(20)))


class Each(ScanTest):
    def setUp(self):
        super().setUp()
        self.write("o.binpb", field(1, 7) + item("a", 2) + item("b") + item("c", 5))

    def test_rows_with_origins(self):
        rows = self.rows("get", *ORDER, "o.binpb", "--each", "items", "sku", "@file", "@record", "@offset", "--where", "@record > 1")
        self.assertEqual(
            rows,
            [{"sku": "b", "@file": "o.binpb", "@record": 2, "@offset": 11}, {"sku": "c", "@file": "o.binpb", "@record": 3, "@offset": 16}],
        )
        self.write("o.jsonl", '{"id": 1, "items": [{"sku": "a"}]}\n{"id": 2}\n{"id": 3, "items": [{"sku": "b"}, {"sku": "c"}]}\n')
        table = self.text("get", *ORDER, "o.jsonl", "--each", "items", "$.id", "@record", "sku", "--to", "csv", "--limit", 2)
        self.assertEqual(table.split(), ["$.id,@record,sku", "1,1,a", "3,3,b"])

    def test_every_command_takes_it(self):
        each = (*ORDER, "o.binpb", "--each", "items", "--where", "count > 0")
        self.write("items.jsonl", self.output("convert", *each, "--to", "jsonl"))
        self.assertEqual(self.read("items.jsonl"), b'{"sku":"a","count":2}\n{"sku":"c","count":5}\n')
        self.assertEqual(self.output("dump", *each, "--indent", 0), self.read("items.jsonl"))
        self.assertEqual(
            self.text("hash", *each).split()[::2], self.text("hash", "-s", "shop.proto", "-t", "Item", "items.jsonl").split()[::2]
        )
        self.assertEqual(self.rows("merge", *each, "--to", "jsonl"), [{"sku": "c", "count": 5}])
        self.assertEqual(json.loads(self.text("size", *each, "--json"))["bytes"], 10)
        self.assertEqual(self.rows("info", *each, "--json")[0]["records"], 2)
        self.write("p.binpb", item("a", 2) + item("c", 6))
        self.assertEqual(self.text("diff", *each, "p.binpb", status=1), "~ record 3: count: 5 -> 6\n")

    def test_set_edits_elements_where_they_are(self):
        edit = ("--each", "items", "--where", "count < 5 && $.id == 7", "--clear", "count", "sku=z")
        self.assertEqual(self.output("set", *ORDER, "o.binpb", *edit), field(1, 7) + item("z") + item("z") + item("c", 5))
        text = "id: 7\nitems { sku: 'a' }  # One.\nitems { sku: 'b' }  # Two.\n"
        self.assertEqual(self.text("set", *ORDER, self.write("o.txtpb", text), *edit, "--limit", 1), text.replace("'a'", '"z"'))
        lines = '{"id": 1, "items": [{"sku": "a"}]}\n{"id": 7, "items": [{"sku": "b"}]}\n'
        self.assertEqual(self.text("set", *ORDER, self.write("o.jsonl", lines), *edit), lines.replace('"b"', '"z"'))

    def test_a_cut_file_gives_its_whole_elements(self):
        result = self.run_anymsg("get", *ORDER, self.write("cut", self.read("o.binpb")[:-1]), "--each", "items", "sku", status=2)
        self.assertEqual(result.stdout, b'"a"\n"b"\n')
        self.assertIn("cut: record 3: byte 14: ", result.stderr)

    def test_a_message_past_2_gib(self):
        with open(self.folder / "long", "wb") as file:
            for sku in "abc":
                file.write(item(sku) + varint(3 * 8 + 2) + varint(2**30))
                file.seek(2**30, os.SEEK_CUR)  # A hole, which takes no room on the disk.
            file.write(item("d"))
        self.assertEqual(self.rows("get", *ORDER, "long", "--each", "items", "sku"), list("abcd"))

    def test_compression_is_detected(self):
        data = b"".join(item(str(number)) for number in range(40_000))
        for packed in (gzip.compress(data), zlib.compress(data)):
            self.assertEqual(
                self.rows("get", *ORDER, "-", "--each", "items", "sku", "--where", "@record == 40000", stdin=packed), ["39999"]
            )

    def test_redaction_holds_on_both_sides(self):
        get = ("get", *ORDER, "o.binpb", "--each", "items", "--limit", 1, "sku", "$.items[0].sku", "$.id")
        for path in ("sku", "items.sku", "$.items[*].sku", "..sku"):
            self.assertEqual(list(self.rows(*get, "--hide", path)[0].values()), ["[REDACTED]", "[REDACTED]", 7], path)
        self.assertEqual(list(self.rows(*get, "--hide", "id")[0].values()), ["a", "a", "[REDACTED]"])
        for flags in (("items", "--hide", "items"), ("items", "--hide", "..items"), ("gifts", "--redact"), ("..items", "--redact")):
            self.assertIn("redaction", self.error("dump", *ORDER, "o.binpb", "--each", *flags))

    def test_redaction_holds_in_payloads_and_recursive_types(self):
        self.assertIn("redaction", self.error("dump", *ORDER, "o.binpb", "--each", "extras.(shop.Item)", "--hide", "extras.value"))
        get = ("get", *ORDER, "-", "--each", "previous", "id", "previous.id", "$.id")
        data = field(1, 1) + field(4, field(1, 2) + field(4, field(1, 3)))
        self.assertEqual(list(self.rows(*get, "--hide", "previous.id", stdin=data)[0].values()), ["[REDACTED]", "[REDACTED]", 1])
        self.assertEqual(list(self.rows(*get, "--hide", "id", stdin=data)[0].values()), ["[REDACTED]", 3, "[REDACTED]"])

    def test_a_bad_element_is_skipped_either_way(self):
        self.write(
            "p.proto", 'syntax = "proto2"; message W { repeated E e = 1; optional int32 v = 2; } message E { required int32 n = 1; }'
        )
        self.write("w", field(1, field(1, 1)) + field(1, "") + field(1, field(1, 3)))
        for where in ("n > 0 || n == 0", "$.v == 0"):
            result = self.run_anymsg(
                "convert", "-s", "p.proto", "-t", "W", "w", "--each", "e", "--to", "jsonl", "--skip-bad", "--where", where
            )
            self.assertEqual((result.stdout, "skipped 1 bad record" in result.stderr), (b'{"n":1}\n{"n":3}\n', True))

    def test_what_is_no_message_is_refused(self):
        self.assertIn("does not lead to messages", self.error("dump", *ORDER, "o.binpb", "--each", "id"))

    def test_the_example(self):
        program = pathlib.Path(os.environ["EXAMPLES"]) / "query"
        table = subprocess.check_output([program, "shop.proto", "Order", "*.binpb", "items", "$.id", "sku"], cwd=self.folder)
        self.assertEqual(table.split(), [b"$.id,sku", b"7,a", b"7,b", b"7,c"])


class Decode(ScanTest):
    def setUp(self):
        super().setUp()
        for name, token in (("a.binpb", "TOKEN1"), ("b.binpb", "TOKEN2")):
            self.write(name, field(3, zlib.compress(field(1, token) + field(2, field(1, token)))))
        self.flags = (*ORDER, "--decode", "note=zlib:Note", "--decode", "note.inner=Note")

    def test_paths_filters_and_diff_go_inside(self):
        self.assertEqual(
            self.rows("get", *self.flags, "a.binpb", "b.binpb", "..token", "--where", 'note.inner.token == "TOKEN2"'), ["TOKEN2"] * 2
        )
        self.assertEqual(
            self.text("diff", *self.flags, "a.binpb", "b.binpb", "--ignore", "note.inner", status=1), '~ note.token: "TOKEN1" -> "TOKEN2"\n'
        )
        self.assertEqual(
            self.rows("convert", *self.flags, "a.binpb", "--to", "jsonl"), [{"note": {"token": "TOKEN1", "inner": {"token": "TOKEN1"}}}]
        )
        self.assertEqual(self.output("convert", *self.flags, "a.binpb"), self.read("a.binpb"))

    def test_set_goes_inside(self):
        self.write("c.binpb", self.output("set", *self.flags, "a.binpb", "note.token=TOKEN2", "note.inner.token=TOKEN2"))
        self.assertEqual(zlib.decompress(self.read("c.binpb")[2:]), zlib.decompress(self.read("b.binpb")[2:]))
        edited = self.text(
            "set",
            *ORDER,
            "--from",
            "json",
            "-",
            "--each",
            "items",
            "--decode",
            "note=Note",
            "note.token=a",
            stdin='{"items": [{"note": ""}]}',
        )
        self.assertEqual(edited, json.dumps({"items": [{"note": base64.b64encode(field(1, "a")).decode()}]}))

    def test_elements_are_never_decoded_as_another_type(self):
        data = b"".join(field(2, field(1, sku) + field(3, field(1, "TOKEN"))) for sku in "ab")
        dump = ("dump", *ORDER, "-", "--decode", "items[sku=a].note=Note", "--decode", "items[sku=b].note=Address", "--indent", 0)
        self.assertIn("only some of the elements", self.error(*dump, "--each", "items", stdin=data))
        self.assertIn("messages of one type", self.error(*dump, "--each", "items.note", stdin=data))
        self.assertEqual(self.rows(*dump, "--each", "items[sku=a]", stdin=data), [{"sku": "a", "note": {"token": "TOKEN"}}])

    def test_values_past_the_budget_are_told_of(self):
        value = subprocess.check_output(["zstd", "-q"], input=field(1, bytes(40 << 20)))
        each = ("--each", "items.note", "--decode", "items.note=zstd:Note", "@record")
        self.assertIn("limit of 256 MiB", self.run_anymsg("get", *ORDER, "-", *each, stdin=field(2, field(3, value)) * 9).stderr)

    def test_text_cannot_show_it_and_so_hides_it(self):
        self.assertEqual(self.text("convert", *self.flags, "a.binpb", "--to", "text", "--hide", "note.token"), "note: [REDACTED]\n")

    def test_bytes_that_do_not_parse_are_told_of(self):
        result = self.run_anymsg("get", *self.flags, "-", "note.token", "--to", "jsonl", stdin=field(3, "plain"))
        self.assertEqual(result.stdout, b'{"note.token":null}\n')
        self.assertIn("note: a value is not a shop.Note", result.stderr)
        self.assertIn(
            "note: the bytes are not a shop.Note", self.error("convert", *self.flags, "-", "--to", "json", stdin=field(3, "plain"))
        )


class SourcesAndTypes(ScanTest):
    def test_folders_patterns_and_many_files(self):
        for name, number in (
            ("day/b.binpb", 2),
            ("day/a.binpb", 1),
            ("day/hour/c.binpb", 3),
            ("day/_SUCCESS", 8),
            ("day/.a.binpb", 9),
            ("id", 4),
        ):
            self.write(name, field(1, number))
        for sources, expected in (
            (["day"], [1, 2, 3]),
            (["day/*.binpb"], [1, 2]),
            (["**/[bc].binpb"], [2, 3]),
            (["day/b.binpb", "./id", "day/hour"], [2, 4, 3]),
        ):
            self.assertEqual(self.rows("get", *ORDER, *sources, "id"), expected)
        self.assertIn("day/*.none: No such file", self.error("dump", *ORDER, "day/*.none"))

    def test_every_leaf_and_the_guard(self):
        data = field(1, 7) + field(5, field(1, "=1+1") + field(2, field(1, 60)))
        self.assertEqual(
            self.text("get", *ORDER, "-", "--to", "csv", stdin=data).split(), ["id,note,to.city,to.since", "7,,'=1+1,1970-01-01T00:01:00Z"]
        )
        self.assertEqual(self.text("get", *ORDER, "-", "to.city", "--to", "csv", "--no-csv-guard", stdin=data).split(), ["to.city", "=1+1"])

    def test_methods_and_bundled_types(self):
        for name, expected in (
            ("shop.Shop/Buy", {"id": 7}),
            ("/shop.Shop/Buy:response", {"count": 7}),
            ("tensorflow.VersionDef", {"producer": 7}),
        ):
            data = field(2 if "response" in name else 1, 7)
            self.assertEqual(self.rows("convert", "-s", "shop.proto", "-t", name, "-", "--to", "jsonl", stdin=data), [expected])

    def test_info(self):
        self.write("day.delimited.gz", gzip.compress(b"\2\x08\1" * 3))
        self.assertEqual(
            self.text("info", *ORDER, "day.delimited.gz"),
            "day.delimited.gz: delimited+gzip, 3 records, 9 bytes unwrapped\n  3 records of shop.Order\n",
        )
        result = self.run_anymsg("info", self.write("cut.delimited", b"\2\xf8\1\5"), "--json", status=2)
        self.assertEqual([json.loads(result.stdout)[key] for key in ("format", "records")], ["delimited", 1])
        self.assertIn("record 2", result.stderr)
