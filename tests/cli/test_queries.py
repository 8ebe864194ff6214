"""get, set, diff, hash and merge options, through the command."""

import json
import os

from support import CommandTest

TYPE = ("-t", "GraphDef")
GRAPH = """
node { name: "in" op: "Placeholder" attr { key: "T" value { type: DT_FLOAT } } }
node { name: "a=b" op: "Relu" input: "in" }
"""


class Queries(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("a.pbtxt", GRAPH)

    def test_get(self):
        self.assertEqual(self.text("get", *TYPE, "a.pbtxt", "node[*].op"), '"Placeholder"\n"Relu"\n')
        self.assertEqual(self.text("get", *TYPE, "a.pbtxt", "node[0].attr"), '{"T":{"type":"DT_FLOAT"}}\n')
        self.assertEqual(self.error("get", *TYPE, "a.pbtxt", "node[2]"), "anymsg: a.pbtxt: nothing matches node[2]\n")
        self.assertIn('did you mean "name"', self.error("get", *TYPE, "a.pbtxt", "node[0].nme"))

    def test_set_and_diff(self):
        edits = ('node[name="a=b"].op=Tanh=1', "node[0].attr[T].type=DT_HALF", "versions.producer=7")
        self.output("set", *TYPE, "a.pbtxt", *edits, "--clear", "node[1].input[0]", "-o", "b.pb")
        self.assertEqual(
            self.text("diff", *TYPE, "a.pbtxt", "b.pb", status=1),
            '~ node[0].attr["T"].type: "DT_FLOAT" -> "DT_HALF"\n'
            '~ node[1].op: "Relu" -> "Tanh=1"\n'
            '- node[1].input[0]: "in"\n'
            '+ versions: {"producer":7}\n',
        )
        options = ("--json", "--key", "node=name", "--ignore", "node.attr", "--ignore", "node.input", "--ignore", "versions")
        self.assertEqual(
            json.loads(self.output("diff", *TYPE, *options, "a.pbtxt", "b.pb", status=1)),
            [{"change": "changed", "path": 'node[name="a=b"].op', "before": "Relu", "after": "Tanh=1"}],
        )

    def test_set_refuses_rather_than_dropping_an_edit(self):
        result = self.run_anymsg("set", *TYPE, "a.pbtxt", "node[name=gone].op=X", status=2)
        self.assertEqual(result.stdout, b"")
        self.assertIn("nothing matches", result.stderr)
        self.assertIn("version: expected an integer", self.error("set", *TYPE, "a.pbtxt", "version=new"))
        self.assertIn("PATH=VALUE", self.error("set", *TYPE, "a.pbtxt", "version"))

    def test_set_keeps_unknown_fields_and_comments(self):
        self.assertEqual(self.output("set", *TYPE, "-", "version=2", stdin=b"\x48\x01"), b"\x18\x02\x48\x01")
        edited = self.text("set", *TYPE, self.write("b.pbtxt", 'node { name: "#" }'), "version=2")
        self.assertRegex(edited, r'^node { name: "#" }\s+version: 2\s*$')
        self.assertEqual(self.text("set", *TYPE, self.write("b.pbtxt", "# it's\n"), "version=2"), "# it's\nversion: 2\n")

    def test_diff_abbreviates_and_is_coloured_on_a_terminal(self):
        self.output("set", *TYPE, "a.pbtxt", "node[0].op=" + "é" * 5000, "-o", "b.pb")
        self.assertLess(len(self.text("diff", *TYPE, "a.pbtxt", "b.pb", status=1)), 250)
        screen, terminal = self.open_terminal()
        environment = {k: v for k, v in os.environ.items() if k != "NO_COLOR"}
        self.run_anymsg("diff", *TYPE, "a.pbtxt", "b.pb", status=1, stdout=terminal, env=environment)
        self.assertTrue(os.read(screen, 100).startswith(b"\x1b[33m~ node[0].op\x1b[0m"))

    def test_hash_ignores_the_format(self):
        self.output("convert", *TYPE, "a.pbtxt", "-o", "a.json")
        self.assertRegex(self.text("hash", *TYPE, "a.pbtxt", "a.json"), r"^([0-9a-f]{32})  a.pbtxt\n\1  a.json\n$")

    def test_merge_options(self):
        self.write("b.pbtxt", 'node { name: "only" } version: 3')
        merged = self.text("merge", *TYPE, "a.pbtxt", "b.pbtxt", "--replace-lists", "--mask", "node")
        self.assertEqual(merged, 'node {\n  name: "only"\n}\n')

    def test_control_characters_never_come_out_raw(self):
        self.write("b.json", json.dumps({"node": [{"attr": {"\x1b[2J\u009b": {}}, "op": "\x07\x7f"}]}))
        self.write("c.json", '{"\\u001b[2J": 1}')
        for status, command in (
            (0, ("dump", "b.json")),
            (0, ("dump", "--diagnostic", "b.json")),
            (0, ("convert", "b.json", "--to", "text")),
            (1, ("diff", "a.pbtxt", "b.json")),
            (2, ("dump", "c.json")),
            (2, ("dump", "\x1b[2J")),
        ):
            result = self.run_anymsg(*command, *TYPE, status=status)
            self.assertNotRegex(result.stdout.decode() + result.stderr, "[\x00-\x09\x0b-\x1f\x7f-\x9f]")
