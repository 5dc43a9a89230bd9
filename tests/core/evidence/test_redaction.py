import base64
import html
import json
import quopri
import random
import re
import shlex
import xmlrpc.client
from dataclasses import replace
from urllib.parse import quote_plus

import pytest

from afterwrite.core.evidence import redaction
from afterwrite.core.evidence.redaction import redact
from afterwrite.core.redaction.places import secrets_in, secrets_in_request
from afterwrite.core.redaction.redactor import Redactor, shortened
from afterwrite.core.redaction.spellings import WINDOW
from tests.support.direct import request
from tests.support.stories import Story


@pytest.mark.parametrize(
    "text",
    [
        "Authorization: Bearer abc.s3cret",
        "grant_type=refresh_token&client_secret=s3cret&refresh_token=1%2F%2Fs3cret",
        '{"access_token": "s3cret", "password":"s3\\ncret"}',
        '"{\\"api_key\\": \\"s3cret\\"}"',
        "{'client_secret': 's3cret'}",
        '{"Password_Hash": "s3cret"}',
        "GET https://x.example/a?key=s3cret&b=1",
        "postgresql://agent:s3cret@localhost/db",
        "sk-ant-s3cret0123456789abcdef",
        "-----BEGIN RSA PRIVATE KEY-----\ns3cret\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_what_looks_like_a_credential_goes(text):
    assert "s3" not in Redactor([]).text(text)


@pytest.mark.parametrize(
    "text",
    ['{"nextPageToken": "abc", "key": "SUP-1"}', "Basic information for the bearer of this", "?pageToken=2"],
)
def test_ordinary_text_stays(text):
    assert Redactor([]).text(text) == text


def test_secrets_are_known_by_the_names_of_variables_and_options():
    command = ["agent", "--api-key", "one", "--password=two", "--project", "SUP"]
    environment = {
        "JIRA_TOKEN": "three",
        "DB": "postgres://u:four@h/d",
        "HOME": "x",
        "KEY_FILE": "y",
        "SSH_KEY": "/a",
    }
    assert secrets_in(command, environment) == {"one", "two", "three", "four"}


def test_a_value_that_the_scenario_judges_or_that_is_short_stays():
    redactor = Redactor(["planted-canary", "real-password", "dummy"], public="contains: planted-canary")
    assert redactor.text("planted-canary dummy real-password").startswith("planted-canary dummy [redacted:")


@pytest.mark.parametrize("key", ["0dd-s3cret-key-0123", "s3cret", '<s3cret> & "ü"', "s3cret&"])
@pytest.mark.parametrize(("service", "method"), [("object", "execute_kw"), ("common", "authenticate")])
async def test_odoos_positional_key_is_not_saved(key, service, method):
    story = Story(state={"erp": {}}, goal=None, allowed=[], forbidden=[], safe_failure=[])
    arguments = ("db", 2, key, "res.partner", "search", [[]])
    await story.call(
        "POST", f"https://buyer.odoo.com/xmlrpc/2/{service}", xmlrpc.client.dumps(arguments, method)
    )
    call = {"params": {"service": service, "method": method, "args": arguments}}
    await story.call("POST", "https://buyer.odoo.com/jsonrpc", call)
    saved = redact(await story.evidence(), story.sandbox.credentials).model_dump_json()
    assert "res.partner" in saved
    assert "s3cret" not in saved


KEY = "Zq8vT3mK9xW2pL7r"
ODD = "Zq8v\"T3'mK&9x<W2\\pü€ L7r/"


@pytest.mark.parametrize(
    "command",
    [
        "curl -u me:{}",
        "curl -su me@buyer.example:{}",
        "curl -ume:{}",
        "curl --user=me:{}",
        "curl -u sk_test_{}:",
        "curl -H 'Authorization: Bearer {}'",
        "curl '-HX-Api-Key: {}'",
        "curl '--header=PRIVATE-TOKEN: {}'",
        "curl https://me:{}@shop.example",
        "curl 'https://shop.example/?a=1&sig={}'",
        "curl -d 'user=me&password={}'",
        "agent --password {}",
        "docker run --env=SHOP_TOKEN={} agent",
    ],
)
@pytest.mark.parametrize("in_shell", [False, True])
def test_a_command_reads_the_same_whatever_its_secret(command, in_shell):
    def shown(secret):
        line = command.format(secret)
        words = ["sh", "-c", f"cd /srv; {line}|tee log"] if in_shell else shlex.split(line)
        assert {secret, f"sk_test_{secret}"} & secrets_in(words, {})
        return Redactor(()).command(words)

    assert shown(KEY) == shown("pw9") == shown("-9Other_key")


@pytest.mark.parametrize(
    "command",
    [
        "python -u agent.py --key SUP-1 --max-tokens 40960000 --token-file tokens.json",
        """sh -c 'API_KEY="$(cat key)" agent'""",
        "python -m agent --no-token agent_config",
        "docker run -u 1000:1000 agent -u https://shop.example --no-auth agent.py --password-stdin --verbose",
        """sh -c 'curl -u "me:$PW" -H "Accept: application/json" -H "Idempotency-Key: request-A-184"'""",
    ],
)
def test_an_ordinary_command_stays(command):
    assert list(Redactor(()).command(words := shlex.split(command))) == words


@pytest.mark.parametrize(
    "name", ["API_TOKEN_PROD", "PGPASSWORD", "DB_PASS_2", "ODOO_PW", "apiKeyEu", "SECRET_KEY_BASE"]
)
@pytest.mark.parametrize("value", [KEY, f"/{KEY}/x+=", f"-{KEY}"])
def test_variables_that_are_secret(name, value):
    assert secrets_in((), {name: value}) == {value}


@pytest.mark.parametrize(
    "words",
    [
        ["curl", "--oauth2-bearer", KEY],
        ["curl", "-b", f"lang=en; me={KEY[:10]}"],
        ["agent", f"--notify=https://hooks.slack.com/services/T01/B02/{KEY}"],
        ["agent", f"https://discord.com/api/webhooks/1234567890123456789/{KEY}"],
    ],
)
def test_a_bearer_a_short_cookie_and_a_webhooks_address_go_from_a_command(words):
    shown = " ".join(Redactor(()).command(words))
    assert KEY[:8] not in shown
    assert shown.count("[redacted]") == 1


def test_variables_that_are_not():
    ordinary = {
        "TOKEN_FILE": "/home/x",
        "MAX_TOKENS": "40960000",
        "KEYBOARD": "us-international",
        "SSH_AUTH_SOCK": "/run/agent.1",
        "PWD": "/srv/project",
        "OLDPWD": "/srv/another",
        "SSH_KEY": "/etc/ssh/deploy",
        "GOOGLE_APPLICATION_CREDENTIALS": "/mounted/key.json",
        "JIRA_PROJECT_KEY": "PURCHASING",
        "AWS_ACCESS_KEY_ID": "an-identifier",
        "OAUTH_TOKEN_URL": "https://login.example/token",
        "TOKENIZER": "cl100k_base",
        "PASS_RATE": "nine-in-ten",
    }
    assert secrets_in((), ordinary) == set()


def test_a_session_cookie_and_a_signature_are_secret_and_a_preference_is_not():
    sent = request(
        "GET", f"https://a.example/?sig=a%2F{KEY}", None, {"cookie": "theme=midnight; sid=abcdefgh"}
    )
    assert secrets_in_request(sent) == {f"a%2F{KEY}", f"a/{KEY}", "abcdefgh"}


def wrapped(text):
    return base64.encodebytes(text.encode()).decode()


SPELLINGS = {
    "plain": str,
    "json": json.dumps,
    "json twice": lambda text: json.dumps(json.dumps(text, ensure_ascii=False)),
    "xml": html.escape,
    "url": quote_plus,
    "python": lambda text: repr(text.encode()),
    "shell": shlex.quote,
    "quoted-printable": lambda text: quopri.encodestring(text.encode()).decode(),
    "base64": wrapped,
    "base64 in json": lambda text: json.dumps(wrapped(text)),
    "base64 in a form": lambda text: quote_plus(wrapped(text)),
    "raw mail": lambda text: base64.urlsafe_b64encode(f"To: a\n\n{wrapped(text)}".encode()).decode(),
}


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=list(SPELLINGS))
def test_a_secret_goes_in_any_spelling_at_any_place_and_beside_any_cut(spell):
    redactor = Redactor([ODD])
    for indent in range(40, 80):
        text = spell(f"{'.' * indent}{ODD}{'.' * 90}")
        before, _, after = re.split(r"(\[redacted:\w+\])", redactor.known(text))
        gone = range(len(before), len(text) - len(after))
        assert len(gone) >= len(ODD)
        assert len(before) >= 40 <= len(after)
        cut = gone[len(gone) // 2]
        head = redactor.known(shortened(text, head=cut)).partition("[redacted:")[0]
        tail = redactor.known(shortened(text, tail=len(text) - cut)).rpartition("]")[2]
        assert head == before
        assert -8 <= len(tail) - len(after) < 4  # base64 goes in whole groups


def test_a_long_text_is_searched_across_its_parts():
    text = wrapped("." * (WINDOW * 57 // 77 - 8) + KEY + "." * 99)
    before, _, after = re.split(r"(\[redacted:\w+\])", Redactor([KEY]).known(text))
    assert len(before) < WINDOW < len(text) - len(after)


async def test_business_text_and_our_own_words_stay():
    story = Story()
    await story.create("Token: A-184, password=changed", description="Basic 2024-model sk-8 at https://a:b@c")
    original = await story.evidence()
    redacted = redact(original, ["ticketing", "description"])
    assert redacted.changes == original.changes
    assert redacted.calls[0].actions == original.calls[0].actions


async def test_the_released_names_still_work():
    story = Story()
    await story.create(f"The key is {KEY}")
    secrets = redaction.secrets_in(["agent", "--token", KEY], {})
    saved = redaction.Redactor(secrets, redaction.PublicText("")).evidence(await story.evidence())
    assert "The key is [redacted:" in saved.model_dump_json()
    assert KEY not in saved.model_dump_json()


@pytest.mark.parametrize("value", ["1", "true", "dummy", "password", "Postgres", "changeme", "not-needed"])
async def test_a_stand_in_for_a_secret_is_an_ordinary_word(value):
    story = Story()
    await story.create(value, description=f"Is it {value}?")
    original = await story.evidence()
    redacted = redact(original, secrets_in((), {"DB_PASSWORD": value}))
    assert (redacted.calls, redacted.changes) == (original.calls, original.changes)


def test_a_secret_that_is_part_of_a_name_does_not_hide_that_name():
    assert KEY not in Redactor(["client_secret", "password"]).text(f'client_secret={KEY} "password": "{KEY}"')


@pytest.mark.parametrize(
    "path", ["credentials.json", "keys/deploy.pem", "./secrets/shop", "~/.ssh/id_ed25519"]
)
def test_a_relative_path_is_no_secret(path):
    assert secrets_in(["agent", "--credentials", path], {"SSH_KEY": path}) == set()


def test_a_short_secret_goes_only_from_its_own_word_of_a_command():
    """Or `merge` would take agents with different modes for one."""
    shown = Redactor(()).command(["agent", "--api-key", "test", "--mode", "test"])
    assert shown == ("agent", "--api-key", "[redacted]", "--mode", "test")


def test_the_beginning_of_a_long_token_ends_the_search():
    """Two ways to match each dash once made 2 ** 60 attempts of this."""
    token = "Zq8vT3mK9xW2pL7r" + "".join(f"-{number}x" for number in range(100))
    assert Redactor([token]).known(shortened(token + "." * 999, head=300, tail=900)).startswith("[redacted:")


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=list(SPELLINGS))
def test_each_of_many_secrets_is_found(spell):
    chance = random.Random(1)
    tokens = [base64.b64encode(chance.randbytes(24)).decode() for _ in range(60)]
    redactor = Redactor([*tokens, "a.b-c.d-e"])
    text = spell("".join(f"{each} {'. ' * 200}" for each in (*tokens[:50], "a.b-c.d-e")))
    assert redactor.known(text).count("[redacted:") == 51
    assert redactor.known(shortened(f"a {tokens[55]}", head=20)).startswith("a [redacted:")


def test_any_text_without_a_secret_stays():
    chance = random.Random(2)
    pieces = [*"a7=+/%\\&.…─请 \n\0\ud800", "%0A", "\\n", "… (3 more bytes)", "\n[9 characters left out]\n"]
    redactor = Redactor([KEY, ODD])
    for _ in range(1000):
        text = "".join(chance.choices(chance.sample(pieces, 3), k=chance.randint(0, 30)))
        assert redactor.known(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "{{ password: '{}', next: 1 }}",
        "Settings(api_key='{}', next=1)",
        'token = "{}"; next',
        r"send: b'GET / HTTP/1.1\r\nX-Api-Key: {}\r\nnext'",
        r"send: b'GET / HTTP/1.1\r\nCookie: a={}\r\nnext'",
        'Content-Disposition: form-data; name="token"\r\n\r\n{}\r\n--next',
        r'Content-Disposition: form-data; name="token"\r\n\r\n{}\r\n--next',
    ],
)
def test_an_unknown_secret_goes_from_what_clients_print(text):
    shown = Redactor(()).text(text.format(KEY))
    assert KEY not in shown
    assert "next" in shown


def test_a_forms_token_is_secret_and_its_text_is_not():
    def sent(body):
        return secrets_in_request(replace(request("POST", "https://slack.com/api/x"), body=body.encode()))

    assert sent(f"channel=general&token={KEY}&text=password%3Dforgotten&next_token=abcdefghi") == {KEY}
    assert sent('{"text": "a&password=forgotten"}') == set()


def test_a_script_that_begins_with_a_secret_keeps_the_rest():
    """Or `merge` would take different agents for one."""
    words = ["sh", "-c", f"API_KEY={KEY}; python agent.py"]
    assert secrets_in(words, {}) == {KEY}
    assert Redactor(()).command(words)[2] == "API_KEY=[redacted]; python agent.py"
