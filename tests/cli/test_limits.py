"""Hostile input, with the address space capped at 1 GB."""

import os
import resource
import zlib

from support import CommandTest

TYPE = ("-t", "GraphDef")


def cap_memory():
    if not os.environ.get("SANITIZED"):  # A sanitizer reserves terabytes.
        resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))


class Limits(CommandTest):
    def refusal(self, *arguments, **options):
        return self.error("dump", *arguments, preexec_fn=cap_memory, **options)

    def test_deep_nesting(self):
        for format, data in (
            ("binary", b"\x4b" * 100000),
            ("json", b"[" * 100000),
            ("jsonl", b'{"node":[' * 100000),
            ("text", b"x {" * 100000),
        ):
            self.assertIn("depth limit of 100", self.refusal(*TYPE, "--ignore-unknown", "--from", format, "-", stdin=data))
        for source in ("message M {" * 100000, "option (r) = {" + "a<" * 100000):
            self.assertIn("limit of 100", self.refusal("-s", self.write("deep.proto", source), "-"))

    def test_a_length_that_claims_two_gigabytes(self):
        length = b"\x80\xa8\xd6\xb9\x07"
        self.assertIn("declares 2000000000 bytes", self.refusal(*TYPE, "-", stdin=b"\x0a" + length))
        self.assertIn("max_record_size", self.refusal(*TYPE, "--from", "delimited", "-", stdin=length))

    def test_empty_elements_of_a_wide_type(self):
        fields = "".join(f"string f{n} = {n};" for n in range(2, 1001))
        source = self.write("wide.proto", f'syntax = "proto3"; message Wide {{ repeated Wide more = 1; {fields} }}')
        self.assertIn("memory budget", self.refusal("-s", source, "-", stdin=b"\x0a\x00" * 500000))

    def test_a_gzip_bomb(self):
        member = zlib.compress(b"[" * 10**7, wbits=31)
        self.assertIn("max_record_size", self.refusal(*TYPE, self.write("bomb.jsonl.gz", member * 500)))

    def test_a_chain_of_imports_in_source(self):
        for n in range(300):
            self.write(f"chain/{n}.proto", f'import "{n + 1}.proto";')
        self.assertIn("limit of 200", self.refusal("-s", "chain/0.proto", "-"))
