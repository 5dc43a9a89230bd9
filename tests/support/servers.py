"""Real servers that a test starts for itself, on loopback or on a socket of its own."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.cli import wait_for
from tests.support.clients import require


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, ready, stop=signal.SIGKILL, **options):
    with subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL, **options) as process:
        try:
            wait_for(ready, process)
            yield process
        finally:
            process.send_signal(stop)


def listening(port):
    def ready():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True
        return False

    return ready


@contextmanager
def postgresql():
    """Gives the URL of a new cluster, which listens only on a Unix socket in a temporary directory."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    require(found[0], "PostgreSQL is not installed")
    programs = Path(found[0]).resolve().parent
    with tempfile.TemporaryDirectory(prefix="afterwrite-pg-", dir="/tmp") as home:
        options = {"cwd": home}
        if os.geteuid() == 0:  # it refuses to run as root
            shutil.chown(home, "nobody")
            options |= {"user": "nobody", "extra_groups": []}
        data = Path(home, "data")
        create = [programs / "initdb", "-D", data, "-U", "shop", "-A", "trust", "--no-sync", "--no-locale"]
        subprocess.run([*create, "-E", "UTF8"], check=True, stdout=subprocess.DEVNULL, **options)
        serve = [programs / "postgres", "-D", data, "-F", "-h", "", "-k", home, "-p", "5432"]

        def ready():
            return (data / "postmaster.pid").exists() and "ready" in (data / "postmaster.pid").read_text()

        with running(serve, ready, signal.SIGINT, **options):
            yield f"postgresql+pg8000://shop@/postgres?unix_sock={home}/.s.PGSQL.5432"
