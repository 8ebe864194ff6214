"""Files of many records, through the command.

Long outputs are compared with assertTrue, because assertEqual would be slow to show how they differ.
"""

import gzip
import json
import signal
import subprocess

from support import ANYMSG, CommandTest

TYPE = ("-t", "ReaderBaseState")


def lines(count):
    return "".join(f'{{"workStarted":"{n}"}}\n' for n in range(1, count + 1))


class Streams(CommandTest):
    def test_every_format_keeps_the_order_on_any_number_of_threads(self):
        self.write("a.jsonl", lines(30000))
        for name in ("b.tfrecord", "b.delimited", "b.tfrecord.gz", "b.jsonl.gz"):
            self.output("convert", *TYPE, "a.jsonl", "-o", name, "--jobs", 3)
            for jobs in (1, 4):
                self.assertTrue(self.text("convert", *TYPE, name, "--to", "jsonl", "-j", jobs) == lines(30000))
        self.assertTrue(gzip.decompress(self.read("b.tfrecord.gz")) == self.read("b.tfrecord"))

    def test_a_damaged_record_comes_after_the_earlier_ones(self):
        self.write("a.jsonl", lines(9000) + '{"workStarted":true}\n' + lines(2))
        result = self.run_anymsg("convert", *TYPE, "a.jsonl", status=2)
        self.assertTrue(result.stdout.decode() == lines(9000))
        self.assertIn("record 9001: work_started: byte 205893: line 9001, column 16:", result.stderr)
        result = self.run_anymsg("convert", *TYPE, "a.jsonl", "--skip-bad")
        self.assertTrue(result.stdout.decode() == lines(9000) + lines(2))
        self.assertIn("skipped 1 bad record\n", result.stderr)

    def test_lost_framing_cannot_be_skipped(self):
        self.write("a.delimited", b"\x02\x08\x01\x09\x08")
        self.assertIn("record 2: byte 3", self.error("dump", *TYPE, "a.delimited", "--skip-bad"))

    def test_a_stream_given_as_one_message_gets_a_hint(self):
        self.write("a.jsonl", lines(3))
        for name in ("tfrecord", "delimited", "jsonl"):
            stream = self.output("convert", *TYPE, "a.jsonl", "--to", name)
            self.assertIn(f"try --from {name}", self.error("dump", *TYPE, "-", stdin=stream))
        self.assertIn("try --from jsonl", self.error("dump", *TYPE, "--from", "json", "a.jsonl"))
        self.assertIn("use --to jsonl", self.error("convert", *TYPE, "a.jsonl", "--to", "json"))

    def test_diff_keeps_in_step_past_a_skipped_record(self):
        self.write("a.jsonl", lines(3).replace('"2"', "?"))
        result = self.run_anymsg("diff", *TYPE, "--skip-bad", "a.jsonl", self.write("b.jsonl", lines(3)), status=2)
        self.assertEqual(result.stdout, b"")
        self.assertIn("the others were not compared", result.stderr)

    def test_the_records_before_a_cut_are_saved(self):
        self.write("a.jsonl", lines(3))
        for name in ("b.delimited", "b.tfrecord", "b.tfrecord.gz"):
            self.output("convert", *TYPE, "a.jsonl", "-o", name)
            self.write(name, self.read(name)[: -12 if name.endswith(".gz") else -1])
            complaint = self.error("convert", *TYPE, "--skip-bad", name, "-o", "saved.jsonl")
            self.assertIn("only the records before it were read", complaint)
            self.assertEqual(self.read("saved.jsonl").decode(), lines(2))
            self.error("diff", *TYPE, "--skip-bad", name, "saved.jsonl")

    def test_zeros_after_gzip_are_padding(self):
        compressed = gzip.compress(lines(2).encode())
        self.assertEqual(self.text("convert", *TYPE, self.write("a.jsonl", compressed + bytes(70000))), lines(2))
        self.error("convert", *TYPE, self.write("a.jsonl", compressed + b"\0\0?"))

    def test_a_stream_may_start_like_gzip(self):
        self.write("g.proto", "message G { optional group Item = 129 { optional string s = 1; } }")
        convert = ("convert", "-s", "g.proto", "-t", "G")
        line = '{"item":{"s":"%s"}}\n' % ("a" * 25)
        self.output(*convert, self.write("g.jsonl", line), "-o", "g.delimited")
        self.assertEqual(self.read("g.delimited")[:3], b"\x1f\x8b\x08")
        self.assertEqual(self.text(*convert, "g.delimited", "--to", "jsonl"), line)

    def test_an_edit_in_place_keeps_the_format(self):
        self.output("set", *TYPE, "--from", "delimited", self.write("a.pb", b"\0"), "work_started=2", "-o", "a.pb")
        self.assertEqual(self.read("a.pb"), b"\x02\x08\x02")

    def test_compressed_output_that_failed_is_not_whole(self):
        result = self.run_anymsg("convert", *TYPE, "--gzip", self.write("a.jsonl", lines(2) + "?"), status=2)
        self.assertRaises(EOFError, gzip.decompress, result.stdout)

    def test_a_live_stream_shows_each_record_before_the_next_arrives(self):
        command = [ANYMSG, "convert", *TYPE, "--from", "jsonl", "-"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
            for line in lines(3).encode().splitlines(keepends=True):
                process.stdin.write(line)
                self.assertEqual(process.stdout.readline(), line)

    def test_a_live_stream_holds_back_neither_a_record_nor_an_error(self):
        command = [ANYMSG, "convert", *TYPE, "--from", "jsonl", "-j", "3", "-"]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(command, bufsize=0, **pipes) as process:
            process.stdin.write(lines(1).encode() + b"[" * 30000)
            self.assertEqual(process.stdout.readline().decode(), lines(1))
            process.stdin.write(b"\n")
            self.assertEqual(process.wait(), 2)

    def test_a_reader_that_stops_early_causes_no_complaint(self):
        self.write("a.jsonl", lines(100000))
        for handler in (signal.SIG_DFL, signal.SIG_IGN):
            with subprocess.Popen(
                [ANYMSG, "dump", *TYPE, "a.jsonl"],
                cwd=self.folder,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                preexec_fn=lambda: signal.signal(signal.SIGPIPE, handler),
            ) as process:
                self.assertEqual(process.stdout.readline(), b"{\n")
                process.stdout.close()
                self.assertEqual(process.stderr.read(), b"")

    def test_queries_work_record_by_record(self):
        self.write("a.jsonl", lines(2))
        self.assertEqual(self.text("get", *TYPE, "a.jsonl", "work_started"), '"1"\n"2"\n')
        self.output("set", *TYPE, "a.jsonl", "work_started=2", "-o", "b.tfrecord")
        first, second = (line.split() for line in self.text("hash", *TYPE, "b.tfrecord").splitlines())
        self.assertEqual((first[0], first[1], second[1]), (second[0], "b.tfrecord:1", "b.tfrecord:2"))
        self.write("c.jsonl", lines(3))
        self.assertEqual(
            self.text("diff", *TYPE, "b.tfrecord", "c.jsonl", status=1),
            '~ record 1: work_started: "2" -> "1"\n+ record 3: {"work_started":"3"}\n',
        )
        self.assertEqual(json.loads(self.output("merge", *TYPE, "c.jsonl", "--to", "json")), {"workStarted": "3"})
