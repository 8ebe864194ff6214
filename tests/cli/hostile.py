"""Hostile input for the command. The tests check what comes of each case; the benchmark times it."""

import base64
import dataclasses
import resource
import struct
import subprocess
import zlib

MEMORY_CAP = 10**9
LEVELS = 100_000
TOO_DEEP = "depth limit of 100"
GRAPH = ("-t", "GraphDef")


@dataclasses.dataclass
class Case:
    arguments: tuple
    files: dict
    status: int
    says: str  # On standard error if the status is 2, and otherwise on standard output.

    def write_files(self, folder):
        for name, contents in self.files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)


def refused(says, *arguments, **files):
    return Case(arguments, files, 2, says)


def handled(says, *arguments, **files):
    return Case(arguments, files, 0, says)


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))


def varint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number * 8) + varint(value)
    value = value.encode() if isinstance(value, str) else value
    return varint(number * 8 + 2) + varint(len(value)) + value


def nested(number, before=b""):
    """Field `number` inside itself, with `before` ahead of it at each level."""
    heads, size = [], 0
    for _ in range(LEVELS):
        heads.append(before + varint(number * 8 + 2) + varint(size))
        size += len(heads[-1])
    return b"".join(reversed(heads))


def with_proto(body):
    """The arguments and file of a schema whose only message has this body."""
    return ("-s", "m.proto"), {"m.proto": f'syntax = "proto3"; message M {{ {body} }}'}


def dump_as(body, data, *options):
    schema, files = with_proto(body)
    return ("dump", *schema, "-t", "M", *options, "data"), files | {"data": data}


def nesting_in_binary():
    return Case(*dump_as("M m = 1;", nested(1)), 2, TOO_DEEP)


def nesting_in_json():
    return Case(*dump_as("M m = 1;", '{"m":' * LEVELS + "{}" + "}" * LEVELS, "--from", "json"), 2, TOO_DEEP)


def nesting_in_json_lines():
    return Case(*dump_as("M m = 1;", "[" * LEVELS, "--from", "jsonl"), 2, TOO_DEEP)


def nesting_in_text():
    return Case(*dump_as("M m = 1;", "m {" * LEVELS + "}" * LEVELS, "--from", "text"), 2, TOO_DEEP)


def nesting_in_skipped_text():
    return Case(*dump_as("", "x {" * LEVELS, "--from", "text", "--ignore-unknown"), 2, TOO_DEEP)


def nesting_in_unknown_groups():
    return Case(*dump_as("", b"\x4b" * LEVELS + b"\x4c" * LEVELS), 2, TOO_DEEP)


def nesting_in_unknown_bytes():
    return handled('"bytes"', "dump", "--raw", "data", data=nested(1))


def nesting_through_any():
    data = nested(2, field(1, "/google.protobuf.Any"))
    return refused(TOO_DEEP, "convert", "-t", "google.protobuf.Any", "data", "--to", "json", data=data)


def nesting_in_a_flatbuffer():
    source = "table T { t: T; } root_type T;"
    command = 'd=$(mktemp -d) && cat >$d/t.fbs && flatc -b --schema -o $d $d/t.fbs && cat $d/t.bfbs; rm -r $d'
    schema = subprocess.check_output(command, shell=True, input=source.encode())
    # One vtable at byte 4, then tables that each point to the next.
    tables = b"".join(struct.pack("<iI", 8 + 8 * level, 4) for level in range(LEVELS))
    return refused(TOO_DEEP, "dump", "-s", "t", "data", t=schema, data=struct.pack("<I4H", 12, 6, 8, 4, 0) + tables)


def nesting_in_a_path():
    schema, files = with_proto("M m = 1;")
    return refused("limit of 1000 steps", "get", *schema, "data", "m" + ".m" * 60_000, data="", **files)


def nesting_in_proto_source():
    return refused("limit of 100", "schema", "-s", "m.proto", **{"m.proto": "message M {" * LEVELS})


def nesting_in_a_descriptor():
    return refused("limit of 100", "schema", "-s", "file", file=field(1, "a") + field(4, nested(3, field(1, "M"))))


def nesting_in_an_imported_option():
    """Options that were left uninterpreted are text, which libprotobuf would parse by recursion."""
    self_field = field(1, "r") + field(3, 1) + field(4, 1) + field(5, 11) + field(6, ".R")
    extension = self_field.replace(field(3, 1), field(3, 5000)) + field(2, ".google.protobuf.FileOptions")
    option = field(2, field(1, "r") + field(2, 1)) + field(8, "r {" * LEVELS + "}" * LEVELS)
    file = field(1, "r.proto") + field(3, "google/protobuf/descriptor.proto")
    file += field(4, field(1, "R") + field(2, self_field)) + field(7, extension) + field(8, field(999, option))
    source = 'import "r.proto"; message M { optional R r = 1; }'
    return handled("M\nR\n", "schema", "-s", "file", "-s", "m.proto", file=file, **{"m.proto": source})


def length_of_two_gigabytes():
    return refused("declares 2000000000 bytes", "dump", *GRAPH, "data", data=b"\x0a" + varint(2 * 10**9))


def record_of_two_gigabytes():
    return refused("max_record_size", "dump", *GRAPH, "--from", "delimited", "data", data=varint(2 * 10**9))


def empty_elements_of_a_wide_type():
    fields = "".join(f"string f{n} = {n};" for n in range(2, 1001))
    return Case(*dump_as("repeated M more = 1;" + fields, b"\x0a\x00" * 500_000), 2, "memory budget")


def colliding_map_keys():
    """Keys that agree in all their low bits."""
    entries = b"".join(field(1, field(1, key << 40)) for key in range(500_000))
    return Case(*dump_as("map<uint64, bool> m = 1;", entries, "--max-items", "1"), 0, "1 of 500000 entries")


def packed_list_in_a_million_chunks():
    chunks = field(1, b"\x07") * 10**6
    return Case(*dump_as("repeated int32 m = 1;", chunks, "--max-items", "1"), 0, "1 of 1000000 items")


def gzip_bomb():
    member = zlib.compress(b"[" * 10**7, wbits=31)
    return refused("max_record_size", "dump", *GRAPH, "--from", "jsonl", "data", data=member * 500)


def gzip_bomb_of_blanks():
    member = zlib.compress(b" " * 10**7, wbits=31)
    return refused("max_record_size", "dump", *GRAPH, "--from", "jsonl", "data", data=member * 500)


def gzip_bomb_of_numbers():
    """One record, just within its limit, that has a token in every two bytes."""
    member = zlib.compress(b"1," * 5 * 10**6, wbits=31)
    data = zlib.compress(b'{"m":[', wbits=31) + member * 26 + zlib.compress(b"1]}", wbits=31)
    return Case(*dump_as("repeated int32 m = 1;", data, "--from", "jsonl", "--max-items", "1"), 2, "memory")


def chain_of_imports(extra=b""):
    files = (field(1, f"{n}") + field(3, f"{n + 1}") + extra + field(4, field(1, f"M{n}")) for n in range(10_000))
    return handled("M9999\n", "schema", "-s", "set", set=b"".join(field(1, file) for file in files))


def chain_of_public_imports():
    files = chain_of_imports(field(10, 0)).files
    return refused("limit of 100", "schema", "-s", "set", "-t", "M9899", **files)


def chain_of_imports_in_source():
    files = {f"chain/{n}.proto": f'import "{n + 1}.proto";' for n in range(10_000)}
    return refused("limit of 200", "schema", "-s", "chain", **files)


def descriptor(message, *more):
    return base64.b64encode(field(1, "a") + field(4, message) + b"".join(more))


def number_field(n):
    return field(1, f"f{n}") + field(3, 20_000 + n) + field(4, 1) + field(5, 5)


def long_name_on_many_fields():
    message = field(1, "M" * 500_000) + b"".join(field(2, number_field(n)) for n in range(30_000))
    return refused("limit of 1024", "schema", "-s", "a.b64", **{"a.b64": descriptor(message)})


def long_name_in_proto_source():
    fields = "".join(f"optional int32 f{n} = {20_000 + n};" for n in range(30_000))
    return refused("limit of 1024", "schema", "-s", "m.proto", **{"m.proto": f"message {'M' * 500_000} {{{fields}}}"})


def many_ranges_of_numbers():
    ranges = b"".join(field(5, field(1, 2 * n + 1) + field(2, 2 * n + 2)) for n in range(100_000))
    return refused("limit of 1000", "schema", "-s", "a.b64", **{"a.b64": descriptor(field(1, "M") + ranges)})


def many_extensions():
    message = field(1, "M") + field(5, field(1, 1) + field(2, 10**6))
    extensions = (field(7, number_field(n) + field(2, ".M")) for n in range(50_000))
    return handled("M\n", "schema", "-s", "a.b64", **{"a.b64": descriptor(message, *extensions)})


def many_nested_types():
    message = field(1, "M") + b"".join(field(3, field(1, f"N{n}")) for n in range(30_000))
    return handled("message N29999 {", "schema", "-s", "a.b64", "-t", "M", **{"a.b64": descriptor(message)})


CASES = (
    nesting_in_binary,
    nesting_in_json,
    nesting_in_json_lines,
    nesting_in_text,
    nesting_in_skipped_text,
    nesting_in_unknown_groups,
    nesting_in_unknown_bytes,
    nesting_through_any,
    nesting_in_a_flatbuffer,
    nesting_in_a_path,
    nesting_in_proto_source,
    nesting_in_a_descriptor,
    nesting_in_an_imported_option,
    length_of_two_gigabytes,
    record_of_two_gigabytes,
    empty_elements_of_a_wide_type,
    colliding_map_keys,
    packed_list_in_a_million_chunks,
    gzip_bomb,
    gzip_bomb_of_blanks,
    gzip_bomb_of_numbers,
    chain_of_imports,
    chain_of_public_imports,
    chain_of_imports_in_source,
    long_name_on_many_fields,
    long_name_in_proto_source,
    many_ranges_of_numbers,
    many_extensions,
    many_nested_types,
)
