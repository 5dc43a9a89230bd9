"""A namespace with its supervisor and stand-in files. It needs no trial, so it can be made ahead of one."""

import os
import re
import socket
import time
from collections.abc import Mapping
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from ...core.protocols.hidden import Hidden
from ..net.gateway import Gateway
from .browser_policies import policy_covers
from .inside.addresses import OWN_ADDRESS
from .nss import nss_covers
from .supervisor import Isolation, Supervisor, SupervisorError
from .trust import Trust

PLACE_VARIABLES = ("PATH", "HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "PLAYWRIGHT_BROWSERS_PATH")
"""Those of the agent's that say where its trust stores are."""


@dataclass(frozen=True)
class Layout:
    """All that a namespace depends on."""

    program: str
    cwd: Path
    places: Mapping[str, str]
    local_ports: tuple[int, ...]
    hidden: Hidden
    watching: bool


class Namespace:
    """The supervisor builds it in the background. `sockets` waits for that."""

    def __init__(self, gateway: Gateway, layout: Layout, folder: Path) -> None:
        began = time.monotonic()
        self.layout = layout
        (blank := folder / "blank").mkdir(parents=True)
        self.trust = trust = Trust(gateway.ca_certificate, gateway.ca_bundle, folder)
        covers = trust.covers(layout.program, layout.cwd, layout.places.get("PATH"))
        covers |= policy_covers(trust.certificate, folder)
        covers |= nss_covers(trust.certificate, folder, layout.places)
        covers |= _resolver_covers(folder)
        self._covers = {str(path): str(stand_in) for path, stand_in in covers.items()}
        self._hidden = layout.hidden.plus(gateway.ca_certificate.parent.resolve())  # the key lies beside it
        hiding = (self._hidden.paths, self._hidden.kept, str(blank))
        isolation = Isolation(self._covers, layout.local_ports, hiding, layout.watching)
        self.supervisor = Supervisor(isolation, gateway.fork_server)
        self._attending: AsyncExitStack | None = None
        self._sockets: list[socket.socket] = []
        self.seconds = time.monotonic() - began
        """For how long making it kept this process busy."""

    async def sockets(self) -> list[socket.socket]:
        """Those on which its traffic arrives. Raises SupervisorError."""
        if self._attending is None:
            self._attending = AsyncExitStack()
            self._sockets = await self._attending.enter_async_context(self.supervisor.attended())
        return self._sockets

    def is_current(self) -> bool:
        """A file that was made or replaced since the mounts were is not covered by them."""
        root = self.supervisor.root
        try:
            covered = (*map(os.path.realpath, self._covers), *self._hidden.paths)
            return (
                root.is_dir()
                and all(_identity(each) is None or not _looks_alike(root, each) for each in covered)
                and all(_looks_alike(root, each) for each in self._hidden.kept)
            )
        except OSError:
            return False

    async def close(self) -> None:
        """Returns once the supervisor has killed the agent's processes and gone."""
        with suppress(SupervisorError):
            await self.sockets()
        for each in self._sockets:
            each.close()
        if self._attending is not None:
            await self._attending.aclose()


class NamespaceSlot:
    """Holds the namespace of one trial, with its files in `scratch`."""

    def __init__(self, gateway: Gateway, scratch: Path) -> None:
        self._gateway, self._scratch = gateway, scratch
        self.namespace: Namespace | None = None

    def prepare(self, layout: Layout) -> None:
        self.namespace = Namespace(self._gateway, layout, self._scratch / "prepared")

    async def open(self, layout: Layout) -> Namespace:
        """The prepared one, but only if a new one would be the same."""
        if (prepared := self.namespace) is not None and prepared.layout == layout:
            with suppress(SupervisorError):
                await prepared.sockets()
                if prepared.is_current():
                    return prepared
        await self.close()
        self.namespace = Namespace(self._gateway, layout, self._scratch)
        return self.namespace

    async def close(self) -> None:
        namespace, self.namespace = self.namespace, None
        if namespace is not None:
            await namespace.close()


def _looks_alike(root: Path, path: str) -> bool:
    return _identity(f"{root}{path}") == _identity(path)


def _identity(path: str) -> tuple[int, int] | None:
    try:
        found = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return found.st_dev, found.st_ino


def _resolver_covers(scratch: Path) -> dict[Path, Path]:
    """Make the C library ask us, and not a daemon outside that it reaches through a file."""
    texts = {Path("/etc/resolv.conf"): f"nameserver {OWN_ADDRESS}\nsearch .\noptions timeout:30 attempts:5\n"}
    with suppress(OSError):
        switch = Path("/etc/nsswitch.conf")
        texts[switch] = re.sub(r"(?m)^hosts:.*$", "", switch.read_text()) + "\nhosts: files dns\n"
    texts[Path("/var/run/nscd/socket")] = ""
    covers: dict[Path, Path] = {}
    for path, text in texts.items():
        with suppress(PermissionError):
            if path.exists():
                covers[path] = scratch / path.name
                covers[path].write_text(text)
    return covers
