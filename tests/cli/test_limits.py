"""Hostile input, with the address space capped at 1 GB."""

import os

import hostile
from support import CommandTest

CAP = None if os.environ.get("SANITIZED") else hostile.cap_memory  # A sanitizer reserves terabytes.


class Limits(CommandTest):
    def test_each_case_is_handled_or_names_its_limit(self):
        for make_case in hostile.CASES:
            with self.subTest(make_case.__name__):
                case = make_case()
                case.write_files(self.folder)
                result = self.run_anymsg(*case.arguments, status=case.status, preexec_fn=CAP)
                self.assertIn(case.says, result.stderr if case.status else result.stdout.decode())
