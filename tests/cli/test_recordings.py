"""MCAP files that are put together here from the specification, without a summary."""

import json
import struct
import zlib

from hostile import field, mcap_record, mcap_text
from support import CommandTest

MAGIC = b"\x89MCAP0\r\n"


def channel(number, topic, type_name, *names):
    """A protobuf channel, and its schema of int64 fields."""
    fields = b"".join(field(2, field(1, name) + field(3, index) + field(4, 1) + field(5, 3)) for index, name in enumerate(names, 1))
    descriptors = field(1, field(1, "a.proto") + field(4, field(1, type_name) + fields))
    schema = struct.pack("<H", number) + mcap_text(type_name.encode()) + mcap_text(b"protobuf") + mcap_text(descriptors)
    return mcap_record(3, schema) + plain_channel(number, topic, b"protobuf", number)


def plain_channel(number, topic, encoding, schema=0):
    return mcap_record(4, struct.pack("<HH", number, schema) + mcap_text(topic) + mcap_text(encoding) + bytes(4))


def message(number, time, data):
    return mcap_record(5, struct.pack("<HIQQ", number, 0, time, time) + data)


def attachment(data, damage=0):
    fields = struct.pack("<QQ", 1, 2) + mcap_text(b"map.png") + mcap_text(b"image/png") + struct.pack("<Q", len(data)) + data
    return mcap_record(9, fields + struct.pack("<I", zlib.crc32(fields) ^ damage))


def recording(*records):
    return MAGIC + mcap_record(1, bytes(8)) + b"".join(records) + mcap_record(15, bytes(4)) + mcap_record(2, bytes(20)) + MAGIC


POSES = channel(1, b"/pose", "Pose", "x", "id") + message(1, 10, field(1, 5)) + message(1, 30, field(1, 6) + field(2, 1))
SCANS = channel(2, b"/scan", "Scan", "id", "range") + message(2, 20, field(1, 7) + field(2, 8))
METADATA = mcap_record(12, mcap_text(b"robot") + bytes(4))


class Recordings(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("run.mcap", recording(POSES, attachment(b"pixels"), SCANS, METADATA))

    def counts(self, *options):
        info = json.loads(self.text("info", "run.mcap", "--json", *options))
        return {each["topic"]: each["records"] for each in info["channels"]}

    def test_info_counts_the_messages_that_are_chosen(self):
        self.assertEqual(self.counts(), {"/pose": 2, "/scan": 1})
        self.assertEqual(self.counts("--topic", "/scan"), {"/scan": 1})
        self.assertEqual(self.counts("--where", "@log_time > 15"), {"/pose": 1, "/scan": 1})

    def test_a_path_is_looked_up_in_the_type_of_each_channel(self):
        self.assertEqual(self.text("get", "run.mcap", "id").split(), ['"1"', '"7"'])
        result = self.run_anymsg("get", "run.mcap", "range")
        self.assertEqual(result.stdout, b'"8"\n')
        self.assertIn("/pose", result.stderr)
        self.assertIn("several types", self.error("get", "run.mcap"))
        self.assertIn("no channel", self.error("dump", "run.mcap", "--hide", "speed"))

    def test_a_topic_or_type_that_is_not_there_is_named(self):
        self.assertRegex(self.error("dump", "run.mcap", "--topic", "/poze"), 'no topic "/poze".*/pose')
        self.assertIn("no channel has that type", self.error("dump", "run.mcap", "-t", "Twist"))
        self.assertIn("it is no recording", self.error("dump", "-t", "GraphDef", self.write("a.binpb", b""), "--topic", "/pose"))

    def test_a_later_file_may_be_the_first_with_the_topic(self):
        self.write("early.mcap", recording(POSES))
        files = ("early.mcap", "run.mcap", "--topic", "/scan")
        self.assertEqual(json.loads(self.run_anymsg("dump", *files).stdout), {"id": "7", "range": "8"})
        self.assertEqual(self.run_anymsg("get", *files, "range").stdout, b'"8"\n')

    def test_channels_that_cannot_be_read_still_have_an_origin(self):
        self.write("ros.mcap", recording(plain_channel(1, b"/odom", b"cdr"), message(1, 4, b"\0\1")))
        self.assertEqual(self.text("get", "ros.mcap", "@log_time"), "4\n")
        self.assertIn("no channel can be read", self.error("get", "ros.mcap", "x"))
        self.assertIn("/odom", self.error("dump", "ros.mcap"))

    def test_attachments_and_metadata_are_carried_over_or_warned_of(self):
        self.output("convert", "run.mcap", "--topic", "/scan", "-o", "part.mcap")
        self.assertIn(attachment(b"pixels"), self.read("part.mcap"))
        self.assertIn(METADATA, self.read("part.mcap"))
        piped = self.run_anymsg("convert", "--from", "mcap", "-", "-o", "piped.mcap", stdin=self.read("run.mcap"))
        self.assertIn("1 attachment and 1 metadata record are left out", piped.stderr)
        self.write("bad.mcap", recording(POSES, attachment(b"pixels", damage=1)))
        self.assertIn('attachment "map.png" is wrong', self.run_anymsg("convert", "bad.mcap", "-o", "part.mcap").stderr)
        self.assertNotIn(b"pixels", self.read("part.mcap"))

    def test_a_log_time_must_be_a_time_that_is_there(self):
        self.write("m.proto", 'syntax = "proto3"; message M { optional int64 at = 1; string name = 2; }')

        def refusal(record, *options):
            return self.error("convert", "-s", "m.proto", self.write("m.jsonl", record), "-o", "m.mcap", "--topic", "/a", *options)

        self.assertIn("must lead to a Timestamp", refusal("{}", "--log-time", "name"))
        self.assertIn("it has no at", refusal("{}", "--log-time", "at"))
        self.assertIn("before 1970", refusal('{"at": -1}', "--log-time", "at"))
        self.assertIn("one topic", refusal("{}", "--topic", "/b"))
