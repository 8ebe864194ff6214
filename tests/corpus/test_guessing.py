"""Real files that come without their type, and real payloads in their wrappers."""

import collections
import json

from corpus import CORPUS
from support import CommandTest

REAL, WILD = CORPUS / "real", CORPUS / "wild"
ENTRIES = [entry for entry in json.loads((REAL / "manifest.json").read_text())["messages"] if "error" not in entry["expected"]]


class Guessing(CommandTest):
    def test_the_right_type_comes_first(self):
        types = collections.defaultdict(set)  # One file is listed under two types that it fits alike.
        self.assertTrue(ENTRIES)
        for entry in ENTRIES:
            types[entry["path"]].add(entry["type"])
        for entry in ENTRIES:
            with self.subTest(entry["name"]):
                ranking = self.run_anymsg("guess", "-s", REAL / entry["schema"], REAL / entry["path"]).stdout.decode()
                self.assertIn(ranking.split()[0], types[entry["path"]])

    def test_models_open_with_no_flags_as_with_their_own_schemas(self):
        families = ("metagraph.", "saved_model.", "tfrecord.", "onnx.", "object_detection.")
        models = [entry for entry in ENTRIES if entry["name"].startswith(families) and not entry["name"].endswith(".proto3")]
        for family in families:
            self.assertTrue(any(entry["name"].startswith(family) for entry in models), family)
        for entry in models:
            with self.subTest(entry["name"]):
                typed = ("-s", REAL / entry["schema"], "-t", entry["type"])
                for command in (("dump", "--print-defaults"), ("convert", "--to", "delimited", "--deterministic")):
                    result = self.run_anymsg(*command, REAL / entry["path"])
                    self.assertIn(f"reading it as {entry['type']},", result.stderr)
                    self.assertTrue(result.stdout == self.output(*command, *typed, REAL / entry["path"]), command)

    def test_kubernetes_objects_come_back_unchanged(self):
        schema = ("-s", WILD / "kubernetes.binpb")
        stored = (WILD / "deployment.k8s").read_bytes()
        self.assertEqual(self.output("convert", *schema, "-", stdin=stored), stored)
        as_json = self.output("convert", *schema, "-", "--to", "json", stdin=stored)
        typed = (*schema, "-t", "apps.v1.Deployment")
        self.assertEqual(self.output("convert", *typed, "--from", "json", "-", "--to", "k8s", stdin=as_json), stored)
        self.assertEqual(self.text("get", *schema, WILD / "pod_from_etcdctl.k8s", "metadata.namespace"), '"default"\n')

    def test_a_gzipped_profile(self):
        self.assertEqual(self.run_anymsg("get", "-s", WILD / "pprof.binpb", WILD / "cpu.pprof", "period").stdout, b'"10000000"\n')
