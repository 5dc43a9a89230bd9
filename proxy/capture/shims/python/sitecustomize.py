"""Runs inside the agent's own Python, from 2.7 on, before its first line.

It hands the capture's variables on to child processes that were given a scrubbed environment, and adds
our authority to any bundle that a client loads.

Under `--capture env` it also leads every TCP connection to afterwrite, below all HTTP and mail libraries.
"""

# Written for old interpreters, and it patches what no stub describes.
# pyright: basic, reportAttributeAccessIssue=false
# ruff: noqa: UP004, UP031, PTH100, PTH120

import json
import os
import sys

LOOPBACK = "127.0.0.1"


def restored(capture, env):
    """`env` with the capture's variables in it."""
    decode = getattr(os, "fsdecode", lambda text: text)
    env = {decode(name): decode(value) for name, value in env.items()}
    for name, (ours, separator) in capture["joined"].items():
        if ours not in env.get(name, ""):
            items = [env.get(name), ours] if separator == " " else [ours, env.get(name)]
            env[name] = separator.join(item for item in items if item)
    env.update(capture["fixed"], AFTERWRITE_CAPTURE=json.dumps(capture))
    return env


def keep_children_captured(capture):
    def patch(subprocess):
        from functools import wraps

        start = subprocess.Popen.__init__
        arguments_before_env = 10

        @wraps(start)
        def popen(self, *args, **options):
            env = options.get("env")
            if len(args) <= arguments_before_env and (env is not None or capture["request_port"]):
                options["env"] = restored(capture, os.environ if env is None else env)
            start(self, *args, **options)

        subprocess.Popen.__init__ = popen

    def with_env(run):
        def patched(path, argv, env, **options):
            return run(path, argv, None if env is None else restored(capture, env), **options)

        return patched

    # The import takes milliseconds. Without isolation it cannot wait, as another import hook may hide it.
    if capture["request_port"] or "subprocess" in sys.modules or sys.version_info < (3,):
        patch(__import__("subprocess"))
    else:
        sys.meta_path.insert(0, AfterImport({"subprocess": patch}))
    for name in ("execve", "posix_spawn", "posix_spawnp"):
        if hasattr(os, name):
            setattr(os, name, with_env(getattr(os, name)))


class Redirection(object):
    """Names resolve to addresses that no network routes; connecting to one asks afterwrite for a port."""

    def __init__(self, capture):
        import _socket
        import itertools
        import socket

        self.socket, self.plain_socket = socket, _socket.socket
        self.request_port, self.local_ports = capture["request_port"], capture["local_ports"]
        self.addresses, self.names, self.ports = {}, {}, {}
        self.counter = itertools.count(1)

    def text(self, host):
        return (
            (host.decode("ascii") if isinstance(host, (bytes, bytearray)) else host).encode("idna").decode()
        )

    def is_local(self, host):
        name = self.text(host or "").lower().rstrip(".")
        if self.is_address(name):
            return name.startswith(("127.", "::ffff:127.")) or name in ("0.0.0.0", "::", "::1")
        return name.split(".")[-1] == "localhost" or name in ("", self.socket.gethostname().lower())

    def is_address(self, name):
        return ":" in name or name.replace(".", "").isdigit()

    def resolve(self, host):
        if self.is_local(host) or self.is_address(self.text(host)):
            return host
        name = self.text(host)
        if name not in self.addresses:
            address = "240.0.%d.%d" % divmod(next(self.counter), 256)
            self.names[address] = name
            self.addresses[name] = address
        return self.addresses[name]

    def port_for(self, host, port):
        """The loopback port that stands for this destination, or None to connect as asked."""
        if self.is_local(host) and port not in self.local_ports:
            return None
        name = "localhost" if self.is_local(host) else self.names.get(self.text(host), self.text(host))
        if (name, port) not in self.ports:
            asking = self.plain_socket()
            try:
                asking.settimeout(None)
                asking.connect((LOOPBACK, self.request_port))
                asking.sendall(("%s %d\n" % (name, port)).encode("ascii"))
                self.ports[name, port] = int(asking.recv(16))
            finally:
                asking.close()
        return self.ports[name, port]

    def destination(self, sock, address):
        socket = self.socket
        if sock.family not in (socket.AF_INET, socket.AF_INET6) or not isinstance(address, tuple):
            return address
        if sock.getsockopt(socket.SOL_SOCKET, socket.SO_TYPE) != socket.SOCK_STREAM:
            return address
        port = self.port_for(*address[:2])
        if port is None:
            return address
        return (LOOPBACK if sock.family == socket.AF_INET else "::ffff:" + LOOPBACK, port)

    def patch_sockets(self):
        socket, look_up = self.socket, self.socket.getaddrinfo

        def getaddrinfo(host, port, family=0, type=0, proto=0, flags=0):
            if not flags & socket.AI_NUMERICHOST and self.resolve(host) is not host:
                host, flags = self.resolve(host), socket.AI_NUMERICHOST
            return look_up(host, port, family, type, proto, flags)

        def by_name(original):
            return lambda host: original(self.resolve(host))

        def connecting(original):
            return lambda sock, address: original(sock, self.destination(sock, address))

        socket.getaddrinfo = getaddrinfo
        socket.gethostbyname = by_name(socket.gethostbyname)
        socket.socket.connect = connecting(socket.socket.connect)
        socket.socket.connect_ex = connecting(socket.socket.connect_ex)

    def patch_uvloop(self, uvloop):
        """It resolves and connects in C, past the socket module."""
        loop = uvloop.Loop
        look_up, connect, connect_socket = loop.getaddrinfo, loop.create_connection, loop.sock_connect

        def create_connection(this, protocol_factory, host=None, port=None, **options):
            stand_in = None if port is None else self.port_for(host, int(port))
            if stand_in is not None:
                if options.get("ssl") and options.get("server_hostname") is None:
                    options["server_hostname"] = host
                host, port, options["family"] = LOOPBACK, stand_in, 0
            return connect(this, protocol_factory, host, port, **options)

        loop.create_connection = create_connection
        loop.getaddrinfo = lambda this, host, port, **how: look_up(this, self.resolve(host), port, **how)
        loop.sock_connect = lambda this, sock, to: connect_socket(this, sock, self.destination(sock, to))


class AfterImport(object):
    """Calls a function with a module once that has been imported."""

    def __init__(self, hooks):
        self.hooks, self.searching = hooks, set()

    def find_spec(self, name, path=None, target=None):
        if name not in self.hooks or name in self.searching:
            return None
        from importlib.util import find_spec

        self.searching.add(name)
        try:
            spec = find_spec(name)
        finally:
            self.searching.discard(name)
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def execute_and_patch(module):
                execute(module)
                if module.__name__ == name:
                    self.hooks[name](module)

            spec.loader.exec_module = execute_and_patch
        return spec


def connect_directly(capture):
    redirection = Redirection(capture)
    redirection.patch_sockets()
    # Python's clients now need no proxy, and would act differently behind one. C libraries still do, so the
    # variables leave os.environ but stay in the process's real environment.
    proxies = {name: value for name, value in capture["fixed"].items() if name.lower().endswith("_proxy")}
    for name, value in proxies.items():
        os.environ.pop(name, None)
        os.putenv(name, value)

    def use_proxy(_module):
        """These replace the socket module with their own."""
        os.environ.update(proxies)

    if sys.version_info >= (3,):  # noqa: UP036
        hooks = {"uvloop": redirection.patch_uvloop, "gevent.monkey": use_proxy, "eventlet": use_proxy}
        sys.meta_path.insert(0, AfterImport(hooks))


def trust_our_authority(capture):
    def patch(ssl):
        load = ssl.SSLContext.load_verify_locations

        def load_verify_locations(self, *args, **options):
            load(self, *args, **options)
            if os.access(capture["authority"], os.R_OK):
                load(self, capture["authority"])

        ssl.SSLContext.load_verify_locations = load_verify_locations

    if "ssl" in sys.modules:
        patch(sys.modules["ssl"])
    elif sys.version_info >= (3,):  # noqa: UP036
        sys.meta_path.insert(0, AfterImport({"ssl": patch}))


def connect_despite_signals():
    """Isolation pauses these calls for a moment. Python takes a `connect` that a signal ends then as made."""
    import _signal  # pyright: ignore[reportMissingImports]

    install, mask, handled = _signal.signal, _signal.pthread_sigmask, set()

    def undisturbed(original):
        def patched(sock, address):
            before = mask(_signal.SIG_BLOCK, ())
            try:
                mask(_signal.SIG_BLOCK, handled)
                return original(sock, address)
            finally:
                mask(_signal.SIG_SETMASK, before)

        return patched

    def signal(number, handler):
        if callable(handler) and number in _signal.valid_signals():
            from socket import socket

            for name in () if handled else ("bind", "connect", "connect_ex"):
                setattr(socket, name, undisturbed(getattr(socket, name)))
            handled.add(number)
        return install(number, handler)

    _signal.signal = signal


def sleep_without_deadline():
    """libfaketime 0.9.10 fails a sleep until a real monotonic time, which is how Python 3.11 sleeps."""
    import select
    import time

    class Sleep(object):  # no function, since a class that holds it must not bind it
        def __call__(self, seconds):
            select.select((), (), (), seconds)

    time.sleep = Sleep()


def run_hidden_sitecustomize():
    """The interpreter imports only the first module of this name, and that is now ours."""
    here, ours, path = os.path.dirname(os.path.abspath(__file__)), sys.modules.pop(__name__), sys.path
    path[:] = [entry for entry in path if os.path.abspath(entry) != here]
    sys.modules["_afterwrite_shim"] = ours  # Python 2 empties a module that nothing refers to
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if "sitecustomize" not in str(error):
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


def main():
    if "AFTERWRITE_CAPTURE" in os.environ:
        capture = json.loads(os.environ["AFTERWRITE_CAPTURE"])
        keep_children_captured(capture)
        trust_our_authority(capture)
        if capture["request_port"]:
            connect_directly(capture)
        elif sys.version_info >= (3, 8):  # noqa: UP036
            connect_despite_signals()
        if os.environ.get("FAKETIME_DONT_FAKE_MONOTONIC") == "1" and sys.version_info >= (3, 11):
            sleep_without_deadline()
    run_hidden_sitecustomize()


if __name__ == "sitecustomize":
    main()
