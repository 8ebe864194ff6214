"""The inputs of the benchmark, and the code that protoc generates for them."""

import base64
import dataclasses
import json
import os
import pathlib
import random
import subprocess

ROOT = pathlib.Path(__file__).resolve().parents[1]
BUILD = ROOT / "build" / "bench"
GENERATED = ROOT / "build" / "bench-generated"
ANYMSG = BUILD / "src" / "cli" / "anymsg"
CORPUS = pathlib.Path(os.environ.get("ANYMSG_CORPUS", ROOT.parent / "shared" / "corpus")) / "real"

CORPUS_FILES = {
    "google_message1": "benchmark.google_message1.proto2",
    "google_message2": "benchmark.google_message2",
    "descriptor set": "descriptor.well_known_with_source_info",
    "InceptionV3": "metagraph.InceptionV3",
    "lstm": "saved_model.lstm_from_sequential",
    "resnet50": "onnx.light_resnet50",
    "silero_vad": "onnx.silero_vad_16k_op15",
    "chicago_taxi": "tfrecord.chicago_taxi",
}


@dataclasses.dataclass
class Workload:
    name: str
    schema: pathlib.Path
    type: str
    file: pathlib.Path


def from_corpus():
    entries = {e["name"]: e for e in json.loads((CORPUS / "manifest.json").read_text())["messages"]}
    real = {
        name: Workload(name, CORPUS / entries[key]["schema"], entries[key]["type"], CORPUS / entries[key]["path"])
        for name, key in CORPUS_FILES.items()
    }
    return [
        *real.values(),
        unwrapped("pprof", "pprof.binpb", "perftools.profiles.Profile", "cpu.pprof"),
        unwrapped("k8s", "kubernetes.binpb", "k8s.io.api.apps.v1.Deployment", "deployment.k8s"),
        single_nodes(real["InceptionV3"]),
        variations(real["google_message1"]),
    ]


def anymsg(command, workload, *arguments, input=None):
    return subprocess.check_output([ANYMSG, command, "-s", workload.schema, "-t", workload.type, *arguments], input=input)


def unwrapped(name, schema, type_name, file):
    wild = CORPUS.parent / "wild"
    GENERATED.mkdir(parents=True, exist_ok=True)
    workload = Workload(name, wild / schema, type_name, GENERATED / f"{name}.binpb")
    anymsg("convert", workload, wild / file, "--to", "binary", "-o", workload.file)
    return workload


def stream_of(name, schema, type_name, messages):
    """Makes a workload of many different small messages, which a branch predictor cannot learn as it would a single one."""
    workload = Workload(name, schema, type_name, GENERATED / f"{name}.tfrecord")
    lines = "".join(json.dumps(message) + "\n" for message in messages)
    anymsg("convert", workload, "--from", "jsonl", "-", "-o", workload.file, input=lines.encode())
    return workload


def single_nodes(graph):
    nodes = json.loads(anymsg("convert", graph, graph.file, "--to", "json"))["graphDef"]["node"]
    return stream_of("mixed nodes", graph.schema, "tensorflow.NodeDef", random.Random(1).sample(nodes, 2000))


def variations(sample):
    """Makes messages that each have a random part of the sample's fields, with numbers and strings of random sizes."""
    rng = random.Random(1)

    def vary(value, is_root=False):
        if isinstance(value, dict):
            # The first three fields of the root are required.
            return {k: vary(v) for i, (k, v) in enumerate(value.items()) if (is_root and i < 3) or rng.random() < 0.6}
        if isinstance(value, list):
            return value
        if isinstance(value, bool):
            return rng.random() < 0.5
        if isinstance(value, str):
            return value if value.isdigit() else "x" * rng.randrange(2 * len(value) + 2)
        return rng.getrandbits(rng.choice([6, 6, 13, 30]))

    original = json.loads(anymsg("convert", sample, sample.file, "--to", "json"))
    return stream_of("mixed message1", sample.schema, sample.type, (vary(original, True) for _ in range(5000)))


def models():
    if not CORPUS.is_dir():
        return []
    schema = GENERATED / "tflite.bfbs"
    schema.write_bytes(base64.b64decode((ROOT / "descriptors/tflite/schema.b64").read_text()))
    names = ("hello_world_int8", "trained_lstm_int8", "person_detect")
    return [Workload(name, schema, "tflite.Model", CORPUS / f"messages/tflite/{name}.tflite") for name in names]


def generated_graph():
    """Makes a random GraphDef, the same each time, as the input where there is no corpus."""
    GENERATED.mkdir(parents=True, exist_ok=True)
    schema, file = GENERATED / "graph.binpb", GENERATED / "graph.pb"
    subprocess.run(
        ["protoc", "-I.", "--include_imports", f"-o{schema}", "tensorflow/core/framework/graph.proto"],
        cwd=ROOT / "descriptors",
        check=True,
    )
    rng = random.Random(1)

    def node(index):
        shape = {"dim": [{"size": rng.randrange(2000)} for _ in range(rng.randrange(5))]}
        weights = [rng.randrange(1000) / 8 for _ in range(rng.randrange(20))]
        tensor = {"dtype": "DT_FLOAT", "tensorShape": shape, "floatVal": weights}
        return {
            "name": f"layer_{index // 9}/block/node_{index}",
            "op": rng.choice(["Const", "Conv2D", "Identity", "FusedBatchNorm"]),
            "input": [f"node_{rng.randrange(index + 1)}" for _ in range(rng.randrange(4))],
            "attr": dict(rng.sample([("T", {"type": "DT_FLOAT"}), ("value", {"tensor": tensor}), ("axis", {"i": index})], 2)),
        }

    graph = json.dumps({"node": [node(index) for index in range(5000)]})
    convert = [ANYMSG, "convert", "-t", "GraphDef", "--from", "json", "-", "-o", file]
    subprocess.run(convert, input=graph.encode(), check=True)
    return [Workload("generated graph", schema, "tensorflow.GraphDef", file)]


def files_needed(workload):
    """Names the file that defines the type, and its imports, except those that libprotobuf has built in."""
    convert = [ANYMSG, "convert", "-t", "FileDescriptorSet", "--to", "json", workload.schema]
    files = {f["name"]: f for f in json.loads(subprocess.check_output(convert))["file"]}

    def defines_type(file):
        prefix = file["package"] + "." if "package" in file else ""
        return any((workload.type + ".").startswith(f"{prefix}{m['name']}.") for m in file.get("messageType", []))

    needed = [name for name, file in files.items() if defines_type(file)]
    for name in needed:
        needed += [other for other in files[name].get("dependency", []) if other not in needed]
    return [name for name in needed if not name.startswith("google/protobuf/")]


def generate_code(workloads):
    """Has protoc generate C++ for the workloads, and returns the sources. Unchanged ones keep their dates, and so are not compiled again."""
    fresh = GENERATED / "fresh"
    fresh.mkdir(parents=True, exist_ok=True)
    sources = set()
    for workload in workloads:
        for name in files_needed(workload):
            subprocess.run(["protoc", f"--descriptor_set_in={workload.schema}", f"--cpp_out={fresh}", name], check=True)
            for suffix in (".pb.h", ".pb.cc"):
                relative = name.removesuffix(".proto") + suffix
                code, path = (fresh / relative).read_bytes(), GENERATED / relative
                if not path.exists() or path.read_bytes() != code:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(code)
            sources.add(str(path))
    return sorted(sources)
