"""What `afterwrite serve` says while it runs. Only the addresses go to standard output."""

import os
import sys
from pathlib import Path

from ..core.base.model import Frozen
from ..core.evidence.run import TrialResult
from ..core.redaction.redactor import Redactor
from .text import visible


class Addresses(Frozen):
    control: str
    token: str
    proxy: str
    ca: Path
    ca_bundle: Path
    base_urls: dict[str, str]
    out: Path


def show_addresses(addresses: Addresses, token_variable: str, *, json: bool) -> None:
    # A token that the user chose outlives this run, so it stays out of the log.
    token = f"${token_variable}" if os.environ.get(token_variable) else addresses.token
    text = addresses.model_dump_json(ensure_ascii=True) if json else _instructions(addresses, token)
    print(text, flush=True)


def show_verdict(scenario: str, trial: TrialResult) -> None:
    _say(f"{scenario} #{trial.number} {trial.verdict}: {trial.reason}")


def show_refusal(call: str) -> None:
    _say(f"Refused, since no trial is running: {Redactor(()).text(call)}")


def warn(text: str) -> None:
    _say(f"Warning: {text}")


def _say(text: str) -> None:
    print(visible(text), file=sys.stderr, flush=True)


def _instructions(addresses: Addresses, token: str) -> str:
    width = max(map(len, ["CA + system", *addresses.base_urls]))
    post = f'curl -X POST -H "Authorization: Bearer $TOKEN" {addresses.control}'
    lines = [
        "Give the agent the proxy, and have it trust the certificate authority:",
        f"  {'Proxy':{width}}  {addresses.proxy}",
        f"  {'CA':{width}}  {addresses.ca}",
        f"  {'CA + system':{width}}  {addresses.ca_bundle}",
        "",
        "Or give it these base URLs in place of the vendors':",
        *(f"  {name:{width}}  {url}" for name, url in addresses.base_urls.items()),
        "",
        "A client that uses neither reaches the real service unseen. Give the agent dummy credentials only.",
        "",
        "Begin a trial, give the agent the task from the answer, and end the trial once the agent is done:",
        f"  TOKEN={token}",
        f"  {post}/trials",
        f"""  {post}/trials/0/end -d '{{"claim": "success"}}'""",
        "",
        f"Trials are saved in {addresses.out}. Ctrl-C stops the server and writes the report.",
    ]
    return visible("\n".join(lines))
