"""Runs the command named by the ANYMSG environment variable."""

import os
import pathlib
import subprocess
import tempfile
import unittest

ANYMSG = os.environ["ANYMSG"]
ROOT = pathlib.Path(__file__).resolve().parents[2]


class CommandTest(unittest.TestCase):
    """Each test runs in a folder of its own."""

    maxDiff = 2000

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return name

    def read(self, name):
        return (self.folder / name).read_bytes()

    def run_anymsg(self, *arguments, stdin=b"", status=0, **options):
        options.setdefault("stdout", subprocess.PIPE)
        result = subprocess.run(
            [ANYMSG, *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            stderr=subprocess.PIPE,
            cwd=self.folder,
            **options,
        )
        result.stderr = result.stderr.decode()
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def output(self, *arguments, **options):
        """Standard output, of a run that has nothing to say on standard error."""
        result = self.run_anymsg(*arguments, **options)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def text(self, *arguments, **options):
        return self.output(*arguments, **options).decode()

    def error(self, *arguments, **options):
        return self.run_anymsg(*arguments, status=2, **options).stderr
