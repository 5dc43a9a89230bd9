"""A small real model, downloaded by name and served by llama.cpp on loopback."""

import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from tests.support.clients import client_python, program


@contextmanager
def served_model(name, file, *flags):
    """Gives the port. The model is converted into `file` unless that exists."""
    server = program("llama-server")
    if not file.exists():
        pending = file.with_suffix(".pending")
        subprocess.run(
            [client_python("gguf"), Path(__file__).with_name("to_gguf.py"), name, pending], check=True
        )
        pending.replace(file)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    usual = f"--host 127.0.0.1 --port {port} -c 2048 -np 1 -t 1 --seed 1"
    with subprocess.Popen([server, "-m", file, *usual.split(), *flags]) as process:
        try:
            while not _is_up(f"http://127.0.0.1:{port}/health"):
                assert process.poll() is None
                time.sleep(0.2)
            yield port
        finally:
            process.terminate()


def _is_up(health):
    with suppress(OSError), build_opener(ProxyHandler({})).open(health):
        return True
    return False
