import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afterwrite.core.protocols.outbound import outer_proxy
from afterwrite.proxy.interception import Interception
from afterwrite.proxy.net.routing import find_route
from tests.support.wire import HOST, Notes, open_wire


def route(*names, port=443, **lists):
    return find_route(Interception(None, [Notes()], **lists), port, *names).kind


@pytest.mark.parametrize(
    "host",
    [
        "api.openai.com",
        "API.Anthropic.com.",
        "buyer.openai.azure.com",
        "buyer.services.ai.azure.com",
        "bedrock-runtime.eu-central-1.amazonaws.com",
        "bedrock-runtime.us-gov-west-1.amazonaws.com",
        "bedrock-runtime.us-east-1.api.aws",
        "bedrock-mantle.eu-west-2.api.aws",
        "aws-external-anthropic.us-west-2.api.aws",
        "auth.openai.com",
        "claude.googleapis.com",
        "europe-west4-aiplatform.googleapis.com",
        "generativelanguage.googleapis.com",
    ],
)
def test_model_hosts_pass(host):
    assert route(host) == "model"


@pytest.mark.parametrize(
    "host",
    [
        "gmail.googleapis.com",
        "www.googleapis.com",
        "graph.microsoft.com",
        "management.azure.com",
        "email.us-east-1.amazonaws.com",
        "bedrock-runtime.us-east-1.s3.eu-west-1.amazonaws.com",
        "lambda.us-east-1.api.aws",
        "bedrock-agent-runtime.us-east-1.amazonaws.com",
        "api.openai.com.other.example",
        "other.example/.openai.azure.com",
        "192.0.2.1",
        "",
    ],
)
def test_everything_else_is_blocked(host):
    assert route(host) == "blocked"


def test_what_the_user_says_goes_before_the_built_in_lists():
    assert route("o1.ingest.sentry.io") == "ignored"
    assert route("o1.ingest.sentry.io", allow_hosts=["*.sentry.io"]) == "allowed"
    assert route("api.openai.com", ignore_hosts=["api.openai.com"]) == "ignored"


def test_a_port_narrows_what_is_allowed():
    allowed = ["db.example:5432", "[::1]:6379", "2001:db8::1"]
    calls = [("db.example", 5432), ("db.example", 443), ("::1", 6379), ("::1", 1), ("2001:db8::1", 1)]
    kinds = [route(host, port=port, allow_hosts=allowed) for host, port in calls]
    assert kinds == ["allowed", "blocked", "allowed", "blocked", "allowed"]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.text() | st.just("api.openai.com"), max_size=2), st.integers(0, 2))
def test_a_mocked_name_wins_wherever_it_appears(others, place):
    assert route(*others[:place], HOST.upper() + ".", *others[place:], allow_hosts=["*"]) == "judged"


@pytest.mark.parametrize(
    ("host", "proxied"),
    [("far.example", True), ("db.inner.example", False), ("10.1.2.3", False), ("localhost", False)],
)
def test_no_proxy_is_honoured(monkeypatch, host, proxied):
    monkeypatch.setenv("https_proxy", "proxy.example:3128")
    monkeypatch.setenv("no_proxy", ".inner.example, 10.0.0.0/8")
    assert bool(outer_proxy("https", host, 443)) == proxied


@pytest.mark.parametrize(
    ("method", "url", "kind"),
    [
        ("GET", "index.example/pypi/crewai/json", "ignored"),
        ("GET", "files.example/BerriAI/litellm/main/model_prices_and_context_window.json", "ignored"),
        ("POST", "index.example/pypi/crewai/json", "blocked"),
        ("GET", "index.example/pypi/requests/json", "blocked"),
        ("GET", "files.example/encodings/o200k_base.tiktoken", "blocked"),
        ("GET", f"{HOST}/pypi/crewai/json", "judged"),
    ],
)
async def test_only_what_a_framework_can_do_without_leaves_the_trial_valid(method, url, kind):
    async with open_wire() as wire:
        await wire.curl("-X", method, f"https://{url}")
    assert [call.route for call in wire.recorder.calls.values()] == [kind]
    assert [each.kind for each in wire.recorder.problems] == ["blocked_host"] * (kind == "blocked")


@pytest.mark.parametrize("host", ["info.pydantic.dev", "genai-prices.pydantic.dev"])
def test_the_hosts_of_version_checks_and_price_lists_are_ignored(host):
    assert route(host) == "ignored"
