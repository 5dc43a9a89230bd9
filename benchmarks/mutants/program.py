"""Runs an agent's source inside this process, with its calls and its sleeps handed to a world."""

import ast
import http.client
import io
import sys
import time
import types
import urllib.error
import urllib.request
from contextlib import contextmanager
from functools import cache

from .mutate import blocks_of

MOST_STATEMENTS = 20_000


class Killed(BaseException):
    """By a crash fault. Like the next, it passes through `except Exception`."""


class OutOfTime(BaseException):
    pass


class Program:
    """`sources` are by module name, each after those that it imports, so the script is the last."""

    def __init__(self, sources):
        self.reached = set()
        """The module and line of each statement that was run."""
        self._code = {name: _counted(name, source) for name, source in sources.items()}
        self._modules = {}
        self._world, self._left = None, 0

    def run(self, world, task):
        """The exit status. `world` has `sleep` and `request`, as a `Trial` does."""
        self._world, self._left = world, MOST_STATEMENTS
        *imported, script = self._code
        with (
            _setting(vars(urllib.request), urlopen=self._urlopen),
            _setting(vars(time), sleep=world.sleep),
            _setting(vars(sys), stdin=io.StringIO(task), argv=[script]),
            _setting(sys.modules, **dict.fromkeys(imported)),
        ):
            try:
                for name in imported:  # once, since they keep no state
                    sys.modules[name] = self._modules[name] = self._modules.get(name) or self._load(
                        name, name
                    )
                self._load(script, "__main__")
            except SystemExit as end:
                return 1 if isinstance(end.code, str) else end.code or 0
            except Exception:
                return 1
        return 0

    def _load(self, name, called):
        module = types.ModuleType(called)
        vars(module).update(_reach=self._reach, print=lambda *_, **__: None)
        sys.modules.update({name: module} if name == called else {})  # a dataclass looks for its module
        exec(self._code[name], vars(module))
        return module

    def _reach(self, place):
        self.reached.add(place)
        self._left -= 1
        if self._left < 0:
            raise OutOfTime

    def _urlopen(self, request, timeout=None, context=None):
        headers = tuple((name.lower(), value) for name, value in request.header_items())
        url = request.full_url
        how, reply = self._world.request(request.get_method(), url, headers, request.data or b"", timeout)
        if how == "killed":
            raise Killed
        if how == "timeout":
            raise TimeoutError("timed out")
        if how == "reset":
            raise ConnectionResetError(104, "Connection reset by peer")
        if how == "close":
            raise http.client.RemoteDisconnected("Remote end closed connection without response")
        if how == "truncate" and not reply.body:
            raise http.client.BadStatusLine("HTTP/1.")
        body = _CutOff(reply.body) if how == "truncate" else io.BytesIO(reply.body)
        body.status, body.headers = reply.status, http.client.HTTPMessage()
        for name, value in reply.headers.items():
            body.headers[name] = value
        if reply.status >= 300:
            raise urllib.error.HTTPError(url, reply.status, "", body.headers, body)
        return body


class _CutOff(io.BytesIO):
    def read(self, *_):
        raise http.client.IncompleteRead(b"")


@cache
def _counted(name, source):
    """Each statement first reports itself. That gives line coverage, and ends an endless loop."""
    tree = ast.parse(source)
    for block in list(blocks_of(tree)):
        for index, statement in reversed(list(enumerate(block))):
            block.insert(index, ast.parse(f"_reach({(name, statement.lineno)})").body[0])
    return compile(tree, name, "exec")


@contextmanager
def _setting(names, **values):
    """Like `mock.patch.dict`, which is too slow here because it copies the whole dictionary."""
    before = {name: names[name] for name in values if name in names}
    names.update(values)
    try:
        yield
    finally:
        for name in values:
            del names[name]
        names.update(before)
