"""Runs the command named by the ANYMSG environment variable."""

import os
import pathlib
import pty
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

    def open_terminal(self):
        """Returns two file descriptors: one that reads what a new terminal shows, and the terminal."""
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        return screen, terminal

    def run_anymsg(self, *arguments, stdin=b"", status=0, **options):
        """Runs the command and checks its exit status. The result has stdout as bytes and stderr as text."""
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
        """Returns standard output, and checks that standard error is empty."""
        result = self.run_anymsg(*arguments, **options)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def text(self, *arguments, **options):
        return self.output(*arguments, **options).decode()

    def error(self, *arguments, **options):
        """Returns standard error, and checks that the command failed with status 2."""
        return self.run_anymsg(*arguments, status=2, **options).stderr
