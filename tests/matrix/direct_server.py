"""A faulty TLS server that shares no code with the proxy. It is the yardstick for every client."""

import json
import socket
import struct
import threading
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler

import h2.connection
import h2.events
from h2.config import H2Configuration

ISSUE = b'{"id": "10000", "key": "SUP-1"}'


class DirectServer:
    """The first request with a cell's name as its summary meets that cell's fault."""

    def __init__(self, context):
        self.requests = Counter()
        self.connections = {}
        """By cell: the HTTP version of its first request, and whether the connection had been used before."""
        self._context = context
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=512)
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def decide(self, method, body, version, reused):
        """The fault, and the status, headers and body of the answer."""
        fault = None
        if body:
            cell = json.loads(body)["fields"]["summary"]
            self.requests[cell] += 1
            if self.requests[cell] == 1:
                self.connections[cell], fault = (version, reused), cell.split("/")[1]
        if fault and fault.isdigit():
            return None, int(fault), {"retry-after": "1"} if fault in ("429", "503") else {}, b"{}"
        if fault == "garbage":
            return None, 200, {"content-type": "text/html"}, b"<html></html>"
        if method == "PUT":
            return fault, 204, {}, b""
        return fault, 201 if body else 200, {"content-type": "application/json"}, ISSUE

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(self._listener.accept()[0],), daemon=True).start()

    def _serve(self, plain):
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError), self._context.wrap_socket(plain, server_side=True) as tls:
            if tls.selected_alpn_protocol() == "h2":
                self._serve_http2(tls)
            else:
                Http1(tls, ("", 0), self)

    def _serve_http2(self, tls):
        peer = h2.connection.H2Connection(H2Configuration(client_side=False, header_encoding="utf-8"))
        peer.initiate_connection()
        methods, bodies, waiting, greeted = {}, {}, [], False
        while data := tls.recv(65536):
            events = peer.receive_data(data)
            tls.sendall(peer.data_to_send())
            for event in events:
                if isinstance(event, h2.events.RequestReceived):
                    methods[event.stream_id], bodies[event.stream_id] = dict(event.headers)[":method"], b""
                elif isinstance(event, h2.events.DataReceived):
                    bodies[event.stream_id] += event.data
                elif isinstance(event, h2.events.StreamEnded):
                    waiting.append(event.stream_id)
                elif isinstance(event, h2.events.SettingsAcknowledged):
                    greeted = True
            # A real server takes long enough for the client to have finished writing.
            while greeted and waiting:
                stream = waiting.pop(0)
                fault, status, headers, body = self.decide(
                    methods[stream], bodies[stream], "2", len(methods) > 1
                )
                if fault == "timeout":
                    continue
                length = [("content-length", str(len(body)))] if body else []
                peer.send_headers(stream, [(":status", str(status)), *headers.items(), *length])
                peer.send_data(stream, body[:10] if fault else body, end_stream=not fault)
                if not send(tls, peer.data_to_send(), fault, start=3):
                    return


class Http1(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    reused = False

    def answer(self):
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        fault, status, headers, body = self.server.decide(self.command, sent, "1.1", self.reused)
        self.reused = True
        if fault == "timeout":
            self.close_connection = False
            return
        lines = [f"HTTP/1.1 {status} X", *map(": ".join, headers.items()), f"content-length: {len(body)}"]
        message = "\r\n".join([*lines, "", ""]).encode() + (body[:10] if fault else body)
        if not send(self.connection, message, fault, start=7):
            self.close_connection = True

    do_GET = do_POST = do_PUT = answer


def send(tls, message, fault, start):
    """Whether the connection lives on. An answer without a body breaks off after its first `start` bytes."""
    if fault == "reset":
        tls.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        return False
    if fault != "close":
        tls.sendall(message[:start] if fault == "truncate-empty" else message)
    if fault:
        # Like nginx: close_notify and FIN, then reading on so that late bytes provoke no reset.
        tls.setblocking(False)
        with suppress(OSError):
            tls.unwrap()
        tls.setblocking(True)
        tls.shutdown(socket.SHUT_WR)
        while tls.recv(65536):
            pass
    return not fault
