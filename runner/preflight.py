"""What must hold before the first trial: the settings suit each scenario, each other, and this machine."""

import math
from typing import get_args

from ..core.base.errors import UserError, suggestion
from ..proxy.capture import Mode, faketime_library, isolation_problem
from ..proxy.net.hosts import is_model_host
from ..scenarios.model import Scenario
from .settings import OPTIONS, Settings
from .settings.chat_mode import Served, parse_chat
from .trial.targets.models import LIVE_MODEL

_MODEL_PORTS = {11434: "Ollama", 1234: "LM Studio"}
_MOST_LOCAL_PORTS = 100
_MOST_WORKERS = 32
_HOW = 'Give --judge-url and --judge-model, or "judge" in the suite.'


def check_needs(scenario: Scenario, settings: Settings) -> None:
    """Raises UserError if an agent that we start cannot be tried on this scenario like this."""
    if not settings.command:
        raise UserError("No agent to run. Put its command after two dashes: … -- python agent.py")
    if settings.judge is None and (scenario.judged or settings.claim == "judge"):
        what = f"{scenario.id}: its judged criteria need" if scenario.judged else "--claim judge needs"
        raise UserError(f"{what} a judge. {_HOW}")
    embeds = settings.judge is not None and settings.judge.embeddings is not None
    if not embeds and any(each.check == "answer_relevance" for each in scenario.judged):
        raise UserError(
            f'{scenario.id}: answer_relevance needs embeddings. Give --embedding-model, or "embeddings" '
            'under "judge" in the suite.'
        )
    if scenario.customer and scenario.customer.persona and not (settings.customer_model or settings.judge):
        raise UserError(f"{scenario.id}: the customer's persona needs a model. {_HOW}")
    if scenario.customer and settings.chat is None:
        raise UserError(
            f"{scenario.id}: has a customer, so say how the agent chats: --chat json-lines, prompt:TEXT, "
            'openai or http (or "chat" under "agent" in the suite).'
        )
    if any(event.moves_agent_clock for event in scenario.events):
        _check_jumps(scenario, settings)
    if settings.chat and isinstance(chat := parse_chat(settings.chat), Served):
        _check_server(chat, settings)
    _check_service_and_workers(settings)


def _check_service_and_workers(settings: Settings) -> None:
    if settings.chat and (settings.service or settings.workers > 1):
        raise UserError(
            f"--chat does not go with {'--service' if settings.service else '--workers'}. "
            "A customer talks to one process, and a chat server is stopped once the conversation is over."
        )
    if settings.workers > _MOST_WORKERS:
        raise UserError(f"--workers is {settings.workers}. The most is {_MOST_WORKERS}.")
    if settings.service and settings.claim == "exit-code":
        raise UserError(
            "A service does not exit, so --claim exit-code would say nothing. Use --claim text:REGEX, which "
            "counts as success once any worker prints a match, or judge, or leave --claim out."
        )
    if settings.service and (port := settings.env.get("PORT", "{port}")) != "{port}":
        if not (port.isdecimal() and 0 < int(port) < 65536):
            raise UserError(f"PORT is {port!r}. Give a port from 1 to 65535, or leave it out.")
        if settings.capture != "isolated" or int(port) in settings.local_ports:
            raise UserError(
                f"Port {port} is this machine's own here, so a delivery could reach some other server. "
                "Leave PORT out of --env, and have the agent listen on {port} or PORT."
            )


def _check_jumps(scenario: Scenario, settings: Settings) -> None:
    otherwise = 'or give the event "agent_clock: false".'
    if faketime_library() is None:
        raise UserError(
            f'{scenario.id}: "advance" needs libfaketime on Linux to move the agent\'s clock, and it was not '
            f"found. Install it (apt install libfaketime), {otherwise}"
        )
    if settings.time_scale != 1:
        raise UserError(
            f'{scenario.id}: under --time-scale, "advance" would make the agent\'s open requests time out. '
            f"Leave the option out, {otherwise}"
        )


def _check_server(chat: Served, settings: Settings) -> None:
    if settings.claim == "exit-code":
        raise UserError("A server has no exit status per conversation. Use --claim text:REGEX or judge.")
    shared = settings.capture != "isolated" or chat.port in settings.local_ports
    if chat.port is not None and shared:
        raise UserError(
            f"Port {chat.port} is this machine's own here, so the customer could reach some other server. "
            "Leave the port out of --chat, and have the agent listen on {port} or PORT."
        )


def check_settings(settings: Settings) -> None:
    """Raises UserError if trials cannot run like this on this machine."""
    if settings.capture not in (modes := get_args(Mode)):
        raise UserError(f"{settings.capture!r} is not a capture mode. {suggestion(settings.capture, modes)}")
    for name, option in OPTIONS.items():
        if option.kind == "duration" and not 0 <= ((seconds := getattr(settings, name)) or 0) < math.inf:
            raise UserError(f"{(name, *option.flags)[-1]} is {seconds}. Give a number of seconds, 0 or more.")
    for port in settings.local_ports:
        if not 1 < port < 65536:
            raise UserError(f"--local-port is {port}. Give a port from 2 to 65535.")
    if len(settings.local_ports) > _MOST_LOCAL_PORTS:
        raise UserError(
            f"{len(settings.local_ports)} local ports are named. The most is {_MOST_LOCAL_PORTS}."
        )
    if settings.unwatched_sockets and (settings.refuse_sockets or settings.ignore_sockets):
        raise UserError(
            'Sockets that are not watched cannot be refused. Remove either "unwatched_sockets", or '
            '"refuse_sockets" and "ignore_sockets".'
        )
    if settings.time_scale != 1:
        _check_time_scale(settings)
    if settings.capture == "isolated" and (problem := isolation_problem()):
        raise UserError(
            f"{problem}\nOr choose --capture env. It cannot stop a client from going around it, "
            "so give the agent dummy credentials only."
        )


def _check_time_scale(settings: Settings) -> None:
    if not 1 <= settings.time_scale < math.inf:
        raise UserError(f"--time-scale is {settings.time_scale}. Give a factor of 1 or more, such as 20.")
    live = settings.recorded is None or settings.recorded.then_live
    for host in settings.allow_hosts:
        if live and is_model_host(host.partition(":")[0]):
            raise UserError(f"{LIVE_MODEL} The allowed host {host} is a model API.")
    for port in settings.local_ports:
        if live and port in _MODEL_PORTS:
            raise UserError(f"{LIVE_MODEL} The local port {port} is {_MODEL_PORTS[port]}'s.")
    if faketime_library() is None:
        raise UserError(
            "--time-scale needs libfaketime on Linux, and it was not found. "
            "Install it (apt install libfaketime, dnf install libfaketime), or leave the option out."
        )
