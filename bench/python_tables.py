"""Times the Python package beside protarrow, and prints rows as anymsg-bench does.

usage: python_tables.py NAME DESCRIPTOR_SET TYPE TFRECORD
"""

import pathlib
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable

import anymsg
import protarrow
import pyarrow as pa
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

# With its defaults, protarrow refuses the lists inside an absent member of a oneof.
NULLABLE = protarrow.ProtarrowConfig(list_nullable=True, map_nullable=True, list_value_nullable=True, map_value_nullable=True)
# This program reads a file in batches, and prints its own peak memory in kilobytes.
SCAN = """import anymsg, pyarrow, sys
for batch in pyarrow.RecordBatchReader.from_stream(anymsg.read(sys.argv[3], anymsg.Pool(sys.argv[1])[sys.argv[2]])): pass
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])"""


def main(name: str, schema: str, type_name: str, file: str) -> None:
    def report(contestant: str, value: float) -> None:
        print("protarrow", name, contestant, value, sep="\t")

    def time(contestant: str, work: Callable[[], object]) -> None:
        report(contestant, min(timeit.repeat(work, number=1, repeat=5)))

    data, payloads, start = pathlib.Path(file).read_bytes(), [], 0
    while start < len(data):  # A record has an 8-byte length, a 4-byte checksum, the payload and another checksum.
        size = int.from_bytes(data[start : start + 8], "little")
        payloads.append(data[start + 12 : start + 12 + size])
        start += 16 + size
    payloads *= 10
    pool = descriptor_pool.DescriptorPool()
    for descriptor in descriptor_pb2.FileDescriptorSet.FromString(pathlib.Path(schema).read_bytes()).file:
        pool.Add(descriptor)
    theirs, ours = message_factory.GetMessageClass(pool.FindMessageTypeByName(type_name)), anymsg.Pool(schema)[type_name]

    def their_table() -> pa.Table:
        return protarrow.messages_to_table([theirs.FromString(payload) for payload in payloads], theirs, NULLABLE)

    table, their_columns = pa.table(ours.to_arrow(payloads)), their_table()
    time("anymsg", lambda: pa.table(ours.to_arrow(payloads)))
    time("protarrow", their_table)
    time("anymsg back", lambda: pa.chunked_array(ours.from_arrow(table)))
    time("protarrow back", lambda: [message.SerializeToString() for message in protarrow.table_to_messages(their_columns, theirs)])
    for contestant, size in (("peak", 10**8), ("tenfold peak", 10**9)):
        with tempfile.NamedTemporaryFile(suffix=".tfrecord") as records:
            records.writelines([data] * (size // len(data)))
            records.flush()
            report(contestant, float(subprocess.check_output([sys.executable, "-c", SCAN, schema, type_name, records.name])))


main(*sys.argv[1:])
