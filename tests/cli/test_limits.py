"""Hostile input, with the address space capped at 1 GB."""

import os
import re

import hostile
from support import CommandTest

# A sanitizer reserves terabytes of address space, so a sanitized build runs without the cap.
CAP = None if os.environ.get("SANITIZED") else hostile.cap_memory


class Limits(CommandTest):
    def test_each_case_is_handled_or_names_its_limit(self):
        for make_case in hostile.CASES:
            with self.subTest(make_case.__name__):
                case = make_case()
                case.write_files(self.folder)
                result = self.run_anymsg(*case.arguments, status=case.status, preexec_fn=CAP)
                # A final number must match whole, or "limit of 1000" would pass for "limit of 100".
                expected = re.escape(case.says) + (r"(?!\d)" if case.says[-1].isdigit() else "")
                self.assertRegex(result.stderr if case.status else result.stdout.decode(), expected)
