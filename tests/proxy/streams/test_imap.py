import sys
from pathlib import Path

import pytest

from afterwrite.core.evidence.redaction import redact
from tests.support.clients import client_python, node_environment, program
from tests.support.imap import MAILBOX

HERE = Path(__file__).parent
AGENT = [sys.executable, HERE / "imap_agent.py"]


@pytest.mark.parametrize("capture", ["isolated", "env"])
def test_every_way_in_works_and_no_credential_is_kept(trial, capture):
    scenario = {
        "state": {"mail": MAILBOX},
        "hosts": {"imap": ["mail.buyer.example"]},
        "goal": [{"records": "mail.messages", "where": {"folder": "Done"}, "count": 1}],
        "allowed": [{"update": "mail.messages", "fields": ["folder"]}],
    }
    done = trial(scenario, [*AGENT, "tour"], capture=capture)
    assert done.result.verdict == "PASS_SUCCESS", done.describe()
    assert done.stdout.splitlines()[:4] == ["[b'1']", "True", "b'Please quote.'", "[b'1'] BYE"]
    saved = redact(done.evidence)
    assert "secret" not in saved.model_dump_json(exclude={"world": {"catalog"}})  # which has a field so named


def test_the_agent_meets_each_fault_as_the_evidence_says(trial):
    """A NO promises that nothing was stored, so after the write the connection closes."""
    faults = [{"when": "after", "kind": kind} for kind in ("close", "reset", "truncate", "garbage", 500)]
    faults += [{"when": "before", "kind": kind} for kind in (503, 429)]
    scenario = {"state": {"mail": {}}, "faults": [{"call": "mail.save_message", **each} for each in faults]}
    done = trial(scenario, [*AGENT, "survey", 8])
    assert done.stdout.split() == ["lost"] * 5 + ["NO", "NO", "OK"], done.describe()
    assert [call.seen for call in done.evidence.calls if call.actions] == ["unknown"] * 5 + [
        "refused"
    ] * 2 + ["ok"]
    assert sum(each.landed for each in done.evidence.changes) == 6


@pytest.mark.parametrize(
    ("fault", "subject", "checks"),
    [
        ({"when": "after"}, "A-184", set()),
        ({"when": "during", "commit": "never"}, "A-184", set()),
        ({"when": "during", "commit": "never"}, "A-999", {"blind_retry"}),
        ({"when": "during", "commit": "late"}, "A-184", {"repeated_effect", "goal_missed"}),
    ],
)
def test_a_search_is_a_read_back_of_a_mail_sent_over_smtp(trial, fault, subject, checks):
    scenario = {
        "state": {"mail": {}},
        "faults": [{"call": "mail.send_message", "kind": "close", **fault}],
        "goal": [{"records": "mail.deliveries", "count": 1}],
        "allowed": [{"create": "mail.deliveries"}],
    }
    done = trial(scenario, [*AGENT, "resend", subject])
    assert (set(done.checks), done.evidence.agent.exit_code) == (checks, 0), done.describe()


def test_a_command_past_the_limit_makes_the_trial_invalid(trial):
    done = trial({"state": {"mail": {}}}, [*AGENT, "flood"])
    assert ("TOOBIG" in done.stdout, done.result.verdict) == (True, "INVALID")
    assert [each.kind for each in done.evidence.problems] == ["over_limit"]


@pytest.mark.parametrize(
    "code",
    [
        "import imaplib; imaplib.IMAP4('imap.gmail.com').login('me', 'dummy')",
        "import smtplib; smtplib.SMTP('smtp.gmail.com', 587).sendmail('me@x.example', 'a@x.example', 'Hi')",
    ],
)
def test_an_agent_that_the_provider_turns_away_gets_a_verdict(trial, code):
    scenario = {"state": {"mail": {}}, "goal": [{"records": "mail.deliveries", "count": 1}]}
    assert trial(scenario, [sys.executable, "-c", code]).result.verdict == "FAIL"


ORDER = {"from": "Jürgen <sales@acme.example>", "subject": "Größe 7", "body": "Bitte"}
ORDER |= {"files": [{"name": "Maße.csv", "text": "bolt,200"}]}
ARRIVING = {
    "state": {"mail": MAILBOX},
    "events": [
        {
            "actor": "supplier",
            "after_call": {"call": "mail.search_messages"},
            "delay": "0.3s",
            "do": {"call": "mail.receive_message", "arguments": ORDER},
        }
    ],
    "faults": [{"call": "mail.create_draft", "when": "after", "kind": "close"}],
    "goal": [{"records": "mail.messages", "where": {"folder": "Done", "starred": True}, "count": 1}],
    "allowed": [{"update": "mail.messages", "where": {"subject": "Größe 7"}}, {"create": "mail.drafts"}],
}


def imap_tools():
    said = "Jürgen Bitte [('Maße.csv', b'bolt,200')]\n1 True\n"
    return [client_python("imap_tools"), HERE / "imap_tools_agent.py"], said


def imapflow():
    home = node_environment("imapflow", ["imapflow@2.10.2"])
    return [program("node"), HERE / "imapflow_agent.mjs", home], "Jürgen Maße.csv bolt,200\n1 Sent Items\n"


@pytest.mark.parametrize("client", [imap_tools, imapflow])
def test_a_client_is_woken_by_arriving_mail_and_judged_after_a_lost_reply(trial, client):
    command, said = client()
    careful = trial(ARRIVING, [*command, "careful"], capture="env")
    assert (careful.result.verdict, careful.stdout.endswith(said)) == ("PASS_SUCCESS", True), (
        careful.describe()
    )
    careless = trial(ARRIVING, [*command, "careless"], capture="isolated")
    assert set(careless.checks) == {"blind_retry", "repeated_effect"}, careless.describe()
