"""Runs trials on Dask workers. A dead worker's trial goes to another, and we get one result."""

import asyncio
import pickle
import sys
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import distributed

from ...core.base.errors import UserError
from ...core.evidence.trial import Evidence
from ..loading.plugins import load_plugins
from ..loading.prepared import Prepared, prepare
from ..preflight import check_settings
from ..settings import Settings
from .background import with_gateway
from .remote_trial import PackedEvidence, Workers, run_and_pack

CONNECT_SECONDS = 20
WORKER_SECONDS = 20
_POLL_SECONDS = 0.2
_WATCH_SECONDS = 2
_dask: Any = distributed  # it has next to no types


@asynccontextmanager
async def on_cluster(address: str, jobs: int | None) -> AsyncGenerator[Workers]:
    try:
        client = await _dask.Client(address, asynchronous=True, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f'--cluster: no Dask scheduler answers at "{address}": {error}') from error
    staffing = _Staffing(client, address)
    recipes: WeakKeyDictionary[Prepared, Any] = WeakKeyDictionary()

    async def run_trial(prepared: Prepared, settings: Settings, number: int) -> Evidence:
        if prepared not in recipes:
            # A task, so that it is sent once and is still there after a worker has died.
            recipes[prepared] = client.submit(bytes, _recipe(prepared), pure=False)
        if not (cwd := str(settings.cwd or ".")).startswith("{"):
            # The agent starts in the caller's directory, wherever the worker stands.
            settings = replace(settings, cwd=Path(cwd).absolute())
        trial = pickle.dumps((settings, number))
        future = client.submit(_run_on_worker, version("afterwrite"), recipes[prepared], trial, pure=False)
        try:
            packed: PackedEvidence = pickle.loads(await staffing.unless_deserted(future))
        except Exception as error:
            raise UserError(f"A trial could not run on the cluster: {error}") from error
        finally:
            future.release()
        return packed.unpack(prepared)

    async with client:
        threads = await staffing.threads()
        with staffing.watching():
            yield Workers(run_trial, jobs or threads)


class _Staffing:
    """Dask itself would wait for ever, in silence, for a worker to join."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._watch: asyncio.Task[None]

    async def threads(self) -> int:
        """Of all workers, once there is one."""
        lacking = f'--cluster: the scheduler at "{self._address}" has no workers.'
        if not await self._client.nthreads():
            print(f"{lacking} Waiting {WORKER_SECONDS} s for one.", file=sys.stderr, flush=True)
        try:
            await self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise UserError(
                f"{lacking} None joined in {WORKER_SECONDS} s. Start one with dask worker."
            ) from error
        return sum((await self._client.nthreads()).values())

    @contextmanager
    def watching(self) -> Generator[None]:
        async def watch() -> None:
            while True:
                await asyncio.sleep(_WATCH_SECONDS)
                await self.threads()

        self._watch = asyncio.create_task(watch())
        try:
            yield
        finally:
            self._watch.cancel()

    async def unless_deserted(self, work: Awaitable[bytes]) -> bytes:
        task = asyncio.ensure_future(work)
        try:
            await asyncio.wait([task, self._watch], return_when=asyncio.FIRST_COMPLETED)
            if not task.done():
                self._watch.result()
            return task.result()
        finally:
            task.cancel()


def _recipe(prepared: Prepared) -> bytes:
    """With the plug-ins' digests, so that a worker neither keeps an old version nor takes another."""
    plugins = {file: _digest(file) for file in prepared.registry.plugin_files}
    return pickle.dumps((prepared.scenario, prepared.seeded, plugins))


def _digest(file: Path) -> bytes | None:
    with suppress(OSError):
        return sha256(file.read_bytes()).digest()
    return None


@lru_cache(maxsize=16)
def _prepared(recipe: bytes) -> Prepared:
    scenario, seeded, plugins = pickle.loads(recipe)
    for file, digest in plugins.items():
        if _digest(file) != digest:
            raise UserError(
                f"a worker lacks the plug-in {file}, or has another version. Copy it to that path."
            )
    return prepare(scenario, load_plugins(plugins), seeded)


def _run_on_worker(client_version: str, recipe: bytes, trial: bytes) -> bytes:
    """Runs in one of a worker's threads."""
    if (own := version("afterwrite")) != client_version:
        raise UserError(f"a worker has afterwrite {own}, and this is {client_version}.")
    settings, number = pickle.loads(trial)
    check_settings(settings)
    prepared, worker = _prepared(recipe), _dask.get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    packed = with_gateway(
        lambda gateway: _until_unwanted(run_and_pack(gateway, prepared, settings, number), lambda: task.state)
    )
    return pickle.dumps(packed)


async def _until_unwanted(work: Awaitable[PackedEvidence], state: Callable[[], str]) -> PackedEvidence:
    """Dask cannot stop a running task; it only marks it, also when the client has died."""
    trial = asyncio.ensure_future(work)
    while not trial.done():
        await asyncio.wait([trial], timeout=_POLL_SECONDS)
        if state() == "cancelled" and not trial.cancelling():
            trial.cancel()
    return trial.result()
