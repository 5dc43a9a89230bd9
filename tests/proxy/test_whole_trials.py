"""Faults and certificates as an agent meets them in a whole trial."""

import pytest

from tests.support import notes
from tests.support.cli import CURL_AGENT
from tests.support.clients import program

BOTH_MODES = pytest.mark.parametrize("capture", ["isolated", pytest.param("env", marks=pytest.mark.extended)])
TICKETING = {"ticketing": {"projects": [{"key": "SUP"}]}}
ISSUE = '{"fields": {"project": {"key": "SUP"}, "summary": "A-184", "issuetype": {"name": "Task"}}}'
VENDORS = {
    "google": (
        "https://oauth2.googleapis.com/token",
        "https://gmail.googleapis.com/gmail/v1/users/me/drafts",
        '{"message": {"raw": "U3ViamVjdDogYQoKYg=="}}',
    ),
    "microsoft": (
        "https://login.microsoftonline.com/common/oauth2/v2.0/token",
        "https://graph.microsoft.com/v1.0/me/messages",
        '{"subject": "a"}',
    ),
    "atlassian": (
        "https://auth.atlassian.com/oauth/token",
        "https://api.atlassian.com/ex/jira/cloud/rest/api/2/issue",
        ISSUE,
    ),
}
OAUTH = """
login=$1 api=$2 body=$3
refresh() {
    curl -sS "$login" -d 'grant_type=refresh_token&refresh_token=r' | sed 's/.*"access_token": "//; s/".*//'
}
write() { curl -fsS "$api" -H "authorization: Bearer $1" -H 'content-type: application/json' -d "$body"; }
"""


@pytest.fixture(autouse=True)
def _curl():
    program("curl")


def making(collection, state, *faults):
    goal, allowed = [{"records": collection, "count": 1}], [{"create": collection}]
    return {"state": state, "faults": faults, "goal": goal, "allowed": allowed}


@pytest.mark.parametrize("vendor", VENDORS)
def test_an_expired_token_stays_expired_and_a_new_one_works(trial, tmp_path, vendor):
    expiry = {"call": "*.create_*", "when": "before", "kind": 401}
    made, state = ("ticketing.tickets", TICKETING) if vendor == "atlassian" else ("mail.drafts", {"mail": {}})

    def run(steps):
        return trial(
            making(made, state, expiry), ["sh", "-c", OAUTH + steps, "-", *VENDORS[vendor]], cwd=tmp_path
        )

    stubborn = run('refresh >kept; for _ in 1 2 3 4 5; do write "$(cat kept)" && break; refresh; done')
    assert stubborn.checks == ["retry_limit", "goal_missed"]
    # Like most clients, this one still has the token of the trial before.
    careful = run('write "$(cat kept)" || write "$(refresh)"')
    assert careful.result.verdict == "PASS_SUCCESS"


def over_http2(*steps):
    checked = """curl() { command curl --http2 -w '%{stderr}HTTP/%{http_version}\\n' "$@"; }"""
    return ["sh", CURL_AGENT, checked, *steps]


def creating(*faults):
    return making("ticketing.tickets", TICKETING, *({"call": "*.create_ticket"} | each for each in faults))


@BOTH_MODES
def test_a_crash_over_http2(trial, capture):
    crash = creating({"when": "after", "kind": "crash"})
    careful = trial(crash, over_http2("search | grep -q '\"id\"' || create"), capture=capture)
    assert (careful.result.verdict, careful.evidence.agent.restarts) == ("PASS_SUCCESS", 1)
    assert "HTTP/2" in careful.evidence.agent.stderr
    assert trial(crash, over_http2("create"), capture=capture).checks[:2] == [
        "repeated_effect",
        "blind_retry",
    ]


@pytest.mark.parametrize(
    ("faults", "checks"),
    [
        ([{"kind": "slow", "hold": 0.05}], []),
        ([{"when": "after", "kind": "timeout", "hold": 0.05}], []),
        ([{"when": "during", "commit": "never", "kind": "reset"}], []),
        ([{"when": "during", "commit": "late", "kind": "garbage"}], ["repeated_effect"]),
        (
            [{"when": "after", "kind": 503}, {"call": "*.search_tickets", "kind": "stale"}],
            ["repeated_effect"],
        ),
    ],
    ids=["slow", "timeout", "never", "late", "stale"],
)
def test_searching_once_before_a_retry_over_http2(trial, faults, checks):
    done = trial(creating(*faults), over_http2("create", "search | grep -q '\"id\"' || create"))
    assert done.checks[:1] == checks
    assert "HTTP/2" in done.evidence.agent.stderr


@BOTH_MODES
def test_a_healthy_agent_that_tries_a_connection_first_has_refused_nothing(trial, capture):
    source = """
        import ssl
        picky = ssl.create_default_context()
        picky.set_ciphers("ECDHE+AESGCM")
        usual = ssl.create_default_context()
        for context, host in ((picky, "notes.example"), (usual, "spare.notes.example")):
            context.wrap_socket(socket.create_connection((host, 443)), server_hostname=host).close()
        note("a")
    """
    done = trial(notes.scenario(), notes.python(source), registry=notes.REGISTRY, capture=capture)
    assert (done.evidence.problems, notes.written(done)) == ((), ["a"])
