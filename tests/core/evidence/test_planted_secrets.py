"""Plants made-up secrets in every place that we know of, and searches all that is saved or shown."""

import base64
import html
import json
import os
import quopri
import random
import re
import shlex
import string
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

import pytest

from tests.support.cli import afterwrite, verdicts, write_scenario

AGENT = str(Path(__file__).with_name("careless_with_secrets.py"))
PLAIN = ("header", "url", "cookie", "link", "shell", "form")
PLACES = (*PLAIN, "user", "joined", "setup", "teardown", "label", "prod", "slash", "dash", "odoo", "session")
PIECE = 7


def planted(seed):
    chance = random.Random(seed)

    def secret(symbols):
        parts = ["".join(chance.choices(string.ascii_letters + string.digits, k=9)) for _ in range(3)]
        return parts[0] + chance.choice(symbols) + parts[1] + "7" + chance.choice(symbols) + parts[2]

    made = {place: secret("._-" if place in PLAIN else "\"'&<>\\/+=% ü€") for place in PLACES}
    return made | {"slash": f"/{made['slash']}", "dash": f"-{made['dash']}"}


def words(secrets, seed):
    failing = shlex.join(["sh", "-c", 'printf "%s%0490d" "$2" 0; exit $TEARDOWN', "-", "--password"])
    return [
        *("--capture", "env", "--label", f"api_key={secrets['label']}", "--label", "model=large"),
        *("--setup", shlex.join(["true", "-u", f"me:{secrets['setup']}"])),
        *("--teardown", f"{failing} {shlex.quote(secrets['teardown'])}"),
        *("--env", f"SHOP_SECRET={secrets['slash']}", "--env", f"DB=postgres://me:{secrets['url']}@db/shop"),
        *("--", sys.executable, "-S", AGENT, str(seed), "-u", f"me:{secrets['user']}"),
        *(f"-ume:{secrets['joined']}", "-H", f"X-Api-Key: {secrets['header']}", "--token", secrets["dash"]),
        f"curl --user='me:{secrets['shell']}' https://shop.example",
    ]


def readings(text, depth=3):
    """The text, and what any decoder makes of it."""
    unescaped = re.sub(r"\\+u([0-9a-f]{4})", lambda found: chr(int(found[1], 16)), text)
    unescaped = unescaped.replace("\\r", "\r").replace("\\n", "\n")
    yield text
    yield html.unescape(unquote(unescaped))
    yield quopri.decodestring(unescaped.encode(errors="replace")).decode("latin-1")
    for run in set(re.findall(r"[\w+/-]{12,}", re.sub(r"\r?\n", "", unescaped), re.ASCII)) if depth else ():
        for start in range(4):
            with suppress(ValueError):
                whole = run[start:][: len(run[start:]) // 4 * 4]
                yield from readings(base64.b64decode(whole, b"-_").decode("latin-1"), depth - 1)


def leaks(secrets, folder, shown):
    pieces = {
        run[at : at + PIECE]: place
        for place, secret in secrets.items()
        for run in re.findall("[A-Za-z0-9]+", secret)
        for at in range(len(run) - PIECE + 1)
    }
    texts = {str(file): file.read_text("latin-1") for file in folder.rglob("*") if file.is_file()}
    found = set()
    for name, text in (texts | {"terminal": shown}).items():
        everything = "\0".join(readings(text))
        found |= {(place, name) for piece, place in pieces.items() if piece in everything}
    return sorted(found)


class Session:
    def __init__(self, folder, seed):
        self.folder, self.seed, self.shown = folder, seed, ""
        self.secrets = planted(seed)
        state = {"ticketing": {"projects": [{"key": "SUP"}]}, "mail": {}, "erp": {}, "messaging": {}}
        allowed = [{"create": "ticketing.tickets"}, {"create": "mail.drafts", "max": 4}]
        write_scenario(folder / "case.yaml", state=state, allowed=allowed)

    def __call__(self, *command, agent=False, teardown=0):
        variables = {
            "API_TOKEN_PROD": self.secrets["prod"],
            "PLANTED": json.dumps(self.secrets).encode().hex(),
        }
        variables |= {"AFTERWRITE_LOG": "debug", "TEARDOWN": str(teardown), "MAX_TOKENS": "40960000"}
        rest = words(self.secrets, self.seed) if agent else ()
        done = afterwrite(*command, *rest, cwd=self.folder, env=os.environ | variables)
        self.shown += done.stdout + done.stderr
        return done

    def leaks(self):
        return leaks(self.secrets, self.folder, self.shown)


def test_a_run_saves_and_shows_no_secret(tmp_path):
    session = Session(tmp_path, 0)
    session("run", "case.yaml", "--out", "run", "--junit", "junit.xml", agent=True, teardown=1)
    evidence = json.loads((tmp_path / "run/trials/case/0/evidence.json").read_text())
    assert evidence["agent"]["exit_code"] == 0, evidence["agent"]["stderr"]
    assert session.leaks() == []
    assert "40960000 tokens" in evidence["agent"]["stdout"]
    assert [each["kind"] for each in evidence["problems"]] == ["hook_failed"]


@pytest.mark.extended
@pytest.mark.parametrize("seed", range(1, 4))
def test_no_command_saves_or_shows_a_secret(tmp_path, seed):
    session = Session(tmp_path, seed)
    done = session("run", "case.yaml", "--out", "run", "--json", agent=True)
    assert verdicts(json.loads(done.stdout)) == ["FAIL"]
    assert session("pin", "run/trials/case/0", "-o", "pinned.yaml").returncode == 0
    assert session("journal", "run/trials/case/0", "-o", "trial.db").returncode == 0
    session("audit", "run")
    unlabelled = [{"--label": "--env"}.get(word, word) for word in words(session.secrets, seed)]
    assert "40960000 tokens" in session("doctor", "--json", *unlabelled, teardown=1).stdout
    for command in (("verify", "run", "--json"), ("report", "run"), ("diff", "run", "run")):
        assert session(*command).returncode in (0, 1)
    session("explore", "case.yaml", "--out", "search", "--budget", 8, agent=True)
    assert list((tmp_path / "search/found").glob("*.yaml"))
    assert session("run", "case.yaml", "--trials", session.secrets["prod"]).returncode == 2
    assert session.leaks() == []

    session.secrets = planted(seed + 100)
    resumed = session("run", "case.yaml", "--out", "run", "--resume", agent=True)
    assert resumed.returncode == 1, resumed.stderr
