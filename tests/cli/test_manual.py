"""The manual's terminal sessions, the programs in examples/, and the help."""

import json
import os
import pathlib
import re
import subprocess

from support import ANYMSG, ROOT, CommandTest

SCHEMA = (ROOT / "descriptors/tensorflow", "ReaderBaseState")


def run_example(name, *arguments, stdin):
    program = pathlib.Path(os.environ["EXAMPLES"]) / name
    return subprocess.run([program, *arguments], input=stdin, capture_output=True, check=True)


class Manual(CommandTest):
    def check_sessions(self, *pages):
        for name in ("descriptors", "examples"):
            (self.folder / name).symlink_to(ROOT / name)
        environment = os.environ | {"PATH": f"{os.path.dirname(ANYMSG)}:{os.environ['PATH']}"}
        count = 0
        for page in pages:
            for session in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S):
                for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.M):
                    line = "{ " + command.replace("scripts/run", "anymsg") + "\n} 2>&1"
                    result = subprocess.run(line, shell=True, cwd=self.folder, env=environment, stdout=subprocess.PIPE)
                    self.assertEqual(result.stdout.decode(), shown, command)
                    count += 1
        self.assertGreater(count, 8)

    def test_sessions_print_what_the_manual_shows(self):
        self.check_sessions(ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))

    def test_sessions_of_release_0_1_print_the_same(self):
        self.check_sessions(ROOT / "tests/release_0_1/examples.md")

    def test_sessions_of_release_0_2_print_the_same(self):
        self.check_sessions(ROOT / "tests/release_0_2/examples.md")

    def test_the_readme_shows_the_wrap_that_is_tested(self):
        self.assertIn((ROOT / "examples/subproject/subprojects/anymsg.wrap").read_text(), (ROOT / "README.md").read_text())

    def test_the_man_page_has_every_flag_of_the_help(self):
        page = self.text("--man-page").replace("\\-", "-")
        for command in ("dump", "set", "compat"):
            section = page.split(f"\n.SH ANYMSG {command}\n")[1].split("\n.SH ")[0]
            flags = set(re.findall(r"(?<![-\w])--[-\w]+", self.text(command, "--help"))) - {"--help", "--help-all"}
            self.assertGreater(len(flags), 2)
            self.assertEqual(flags - set(re.findall(r"--[-\w]+", section)), set())

    def test_bash_completes_commands_flags_and_values(self):
        def complete(*words):
            script = f'{self.text("--bash-completion")}\nCOMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _anymsg; echo "${{COMPREPLY[*]}}"'
            return subprocess.check_output(["bash", "-c", script, "-", "anymsg", *words], text=True).split()

        self.assertEqual(complete("d"), ["dump", "diff"])
        self.assertEqual(complete("--v"), ["--version"])
        self.assertEqual(complete("diff", "a", "--tol"), ["--tolerance"])
        self.assertEqual(complete("diff", "--j"), ["--json"])
        self.assertEqual(complete("get", "--to", ""), ["csv", "jsonl"])
        self.assertEqual(complete("convert", "--from", "g"), ["grpc", "gzip"])
        self.assertEqual(complete("dump", "a"), [])

    def test_every_flag_is_in_the_reference_and_every_command_has_an_example(self):
        documented = set(re.findall(r"(?<![-\w])-[-\w]+", (ROOT / "docs/command.md").read_text()))
        for command in ("dump", "convert", "merge", "diff", "hash", "get", "set", "size", "guess", "schema", "info", "infer", "compat"):
            usage = self.text(command, "--help")
            self.assertIn(f"Example:\n  anymsg {command} ", usage)
            flags = re.findall(r"^  (-[-\w,]+)", usage, re.M)
            self.assertIn("-I,--import-path", flags)
            for spellings in flags:
                self.assertTrue(documented.intersection(spellings.split(",")), spellings)
        self.assertRegex(self.text("--version"), r"^anymsg \d+\.\d+\.\d+\n$")

    def test_logger(self):
        result = run_example("logger", *SCHEMA, stdin=b"\x01\x08\x02\x08\x03")
        self.assertEqual(result.stdout, b'{"workStarted":"3"}\n')
        self.assertIn(b"record 1: work_started", result.stderr)

    def test_deduplicate(self):
        lines = b'{"workStarted": 1}\n{}\n{"work_started": "1"}\n{"workFinished": 0}\n'
        self.assertEqual(run_example("deduplicate", *SCHEMA, stdin=lines).stdout, b'{"workStarted":"1"}\n{}\n')

    def test_edit_tflite(self):
        model = self.output("convert", ROOT / "examples/data/model.json", "--to", "flatbuffer")
        self.write("new.tflite", run_example("edit_tflite", ROOT / "descriptors/tflite", stdin=model).stdout)
        edited = json.loads(self.output("dump", "new.tflite"))
        graph = edited["subgraphs"][0]
        operator = graph["operators"][-1]
        self.assertEqual(operator["builtin_options_type"], "ArgMinOptions")
        self.assertEqual(operator["builtin_options"], {"output_type": "INT64"})
        self.assertEqual(operator["outputs"], graph["outputs"])
        axis = graph["tensors"][operator["inputs"][1]]
        self.assertEqual(edited["buffers"][axis["buffer"]]["data"], [1, 0, 0, 0])
