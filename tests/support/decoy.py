"""A server of the test's own on this machine's loopback, which counts who reaches it."""

import socketserver
import threading
from contextlib import contextmanager


class _Greeter(socketserver.StreamRequestHandler):
    def handle(self):
        self.server.visits += 1
        self.wfile.write(b"hello\n")
        self.wfile.write(self.rfile.readline().upper())


@contextmanager
def decoy():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Greeter) as server:
        server.visits, server.port, server.daemon_threads = 0, server.server_address[1], True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
