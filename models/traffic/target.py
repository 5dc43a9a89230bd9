"""What the proxy is handed, so that it can treat model calls without knowing any vendor."""

from collections.abc import Callable, Sequence
from datetime import datetime

from ...core.base.wire import Request
from ...core.evidence.model_calls import BESIDE_A_MODEL
from ...core.evidence.recording import Part, Recording
from ...core.redaction.places import secrets_in_request
from .answer import Answer
from .apis import Api, api_at
from .exchange import ModelExchange
from .matching import Splitter
from .replay import Diverged, Player, RecordingWriter, Replay

_KEY_VARIABLES = ("OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "ANTHROPIC_API_KEY")


class ModelTraffic:
    """One trial's. `clocks` are the moments that its times derive from, and `scratch` is its directory."""

    def __init__(
        self, clocks: Sequence[datetime], elapsed: Callable[[], float], scratch: str, replay: Replay | None
    ) -> None:
        self.offline = replay is not None and not replay.then_live
        self.credentials: set[str] = set()
        self.stand_in_keys = dict.fromkeys(_KEY_VARIABLES, "replayed") if self.offline else {}
        """The SDKs do not start without a key, although a strict replay needs none."""
        self._elapsed, self._splitter = elapsed, Splitter(scratch)
        self._writer = RecordingWriter(clocks, scratch)
        self._player = Player(replay.recording, clocks, scratch) if replay else None

    def reads(self, method: str, path: str) -> bool:
        return method == "POST" and api_at(path) is not None

    def knows(self, path: str) -> bool:
        return api_at(path) is not None or bool(BESIDE_A_MODEL.search(path))

    def is_telemetry(self, path: str) -> bool:
        return path == "/v1/traces/ingest"

    def prepare(self, request: Request) -> ModelExchange | None:
        self.credentials |= secrets_in_request(request)
        if not (api := api_at(request.path)) or request.method != "POST":
            return None
        if (body := api.body_of(request)) is None:
            return None
        parts = self._splitter.parts({**body, "(API)": api.name}, api.history)
        return ModelExchange(
            api,
            request,
            body,
            recall=lambda faulted: self._recall(api, parts, faulted),
            keep=lambda answer: self._writer.add(parts, answer, self._elapsed()),
        )

    def recording(self) -> Recording | None:
        return self._writer.recording()

    def _recall(self, api: Api, parts: Sequence[Part], faulted: bool) -> Answer | None:
        """None when the real model is to be asked. Raises Diverged where it may not be."""
        if self._player is None or (faulted and not self.offline):
            return None
        try:
            return self._player.answer(api, parts, self._elapsed())
        except Diverged:
            if self.offline:
                raise
            self._player = None
            return None
