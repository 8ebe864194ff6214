"""Bodies sent to and received from a real gRPC server, on loopback. curl carries them unchanged."""

import concurrent.futures
import json
import subprocess

import grpc

from support import CommandTest

SCHEMA = 'syntax = "proto3"; message Note { string text = 1; }'


class Server(CommandTest):
    def call(self, body, compression):
        """Sends the body to a server that echoes each request twice. Returns the requests that it saw, and the body of its reply."""
        seen = []

        def echo(requests, _context):
            for request in requests:
                seen.append(request)
                yield from (request, request)

        server = grpc.server(concurrent.futures.ThreadPoolExecutor(1), compression=compression)
        handlers = {"Echo": grpc.stream_stream_rpc_method_handler(echo)}
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("Notes", handlers)])
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        self.addCleanup(server.stop, None)
        headers = ("-Hcontent-type: application/grpc", "-Hte: trailers", "-Hgrpc-accept-encoding: identity,gzip,deflate")
        curl = ("curl", "-sS", "--noproxy", "*", "--max-time", "60", "--http2-prior-knowledge", "--data-binary", "@-")
        return seen, subprocess.check_output([*curl, *headers, f"http://127.0.0.1:{port}/Notes/Echo"], input=body)

    def test_it_accepts_our_body_and_we_read_its_own(self):
        schema = ("-s", self.write("note.proto", SCHEMA))
        texts = ["a" * 100, "b" * 120]
        lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
        body = self.output("convert", *schema, "--from", "jsonl", "-", "--to", "grpc", stdin=lines)
        for compression in grpc.Compression:
            with self.subTest(compression):
                seen, reply = self.call(body, compression)
                self.assertEqual(seen, [b"\x0a" + bytes([len(text)]) + text.encode() for text in texts])
                # The first byte of a frame says whether it is compressed.
                self.assertEqual(reply[0], compression != grpc.Compression.NoCompression)
                shown = self.text("get", *schema, "--from", "grpc", "-", "text", stdin=reply)
                self.assertEqual(shown.replace('"', "").split(), [texts[0], texts[0], texts[1], texts[1]])
