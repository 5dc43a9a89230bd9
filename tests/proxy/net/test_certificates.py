import os
import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest

from afterwrite.core.base.errors import UserError
from afterwrite.core.base.home import home_directory
from afterwrite.proxy.net import certificate_refusals
from afterwrite.proxy.net.authority import Authority
from tests.support.clients import program
from tests.support.wire import HOST, open_wire, post, read_answer, run, until

NODE = """
const [port, maxVersion] = process.argv.slice(1);
require("http").request({host: "127.0.0.1", port, method: "CONNECT", path: "notes.example:443"})
  .on("connect", (_, socket) => require("tls").connect({socket, servername: "notes.example", maxVersion})
    .on("error", error => console.log(error.code)))
  .end();
"""


def test_many_starts_at_once_share_one_private_authority(tmp_path):
    with ThreadPoolExecutor(6) as pool:
        (certificate,) = set(pool.map(lambda _: Authority(tmp_path / "new").certificate, range(6)))
    secret = [path for path in certificate.parent.iterdir() if b"PRIVATE KEY" in path.read_bytes()]
    assert [path.stat().st_mode & 0o777 for path in (certificate.parent, *secret)] == [0o700, 0o600]


def test_the_bundle_keeps_what_the_machine_trusted(tmp_path, monkeypatch):
    company = Authority(tmp_path / "company").certificate
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(company))
    ours = Authority(tmp_path / "ours")
    bundle = ours.bundle.read_text()
    assert ours.certificate.read_text() in bundle
    assert company.read_text() in bundle
    assert bundle.count("BEGIN CERTIFICATE") > 20


def test_an_unusable_home_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("AFTERWRITE_HOME", str(tmp_path))
    key = Authority(home_directory()).certificate.with_name("private.pem")
    assert key.is_relative_to(tmp_path)
    key.write_text("damaged")
    with pytest.raises(UserError, match="Delete it"):
        Authority(tmp_path)
    with pytest.raises(UserError, match="AFTERWRITE_HOME"):
        Authority(key)


@pytest.mark.parametrize("name", [HOST, "127.0.0.1", "::1", f"{'a' * 63}.{HOST}"])
async def test_certificates_pass_strict_verification(name):
    async with open_wire() as wire:
        _, writer = await wire.connect(f"[{name}]:443" if ":" in name else f"{name}:443", sni=name)
        assert writer.get_extra_info("peercert")["subjectAltName"]
        writer.close()


@pytest.fixture
def patient(monkeypatch):
    """On a busy machine, even a prompt hang-up takes its time."""
    monkeypatch.setattr(certificate_refusals, "PROMPT_IN_HANDSHAKE", 600)
    monkeypatch.setattr(certificate_refusals, "PROMPT_AFTER_HANDSHAKE", 600)


async def test_an_alert_is_a_refusal_even_if_another_client_accepts(tmp_path):
    async with open_wire() as wire:
        await wire.curl("--cacert", Authority(tmp_path).certificate, f"https://{HOST}/")
        await wire.curl(f"https://{HOST}/")
    (problem,) = wire.recorder.problems
    assert problem.kind == "certificate_refused"
    assert HOST in problem.message
    assert "SSL_CERT_FILE" in problem.message
    assert "Under serve, set that variable yourself" in problem.message


@pytest.mark.parametrize("version", ["TLSv1.3", "TLSv1.2"])
async def test_node_refuses_by_hanging_up(patient, version):
    async with open_wire() as wire:
        ran = await run(
            program("node"), "-e", NODE, str(wire.listener.port), version, env={"PATH": os.defpath}
        )
    assert (ran.out.strip(), wire.problems) == ("UNABLE_TO_VERIFY_LEAF_SIGNATURE", ["certificate_refused"])


@pytest.mark.parametrize("spare_first", [True, False])
async def test_a_spare_connection_is_no_refusal(patient, spare_first):
    async with open_wire() as wire:
        _, spare = await wire.connect(sni=HOST)
        if spare_first:
            spare.close()
            await until(lambda: wire.problems)
        reader, writer = await wire.connect(sni=HOST)
        writer.write(post())
        await read_answer(reader)
        writer.close()
        spare.close()
    assert wire.problems == []


async def test_a_client_that_dies_after_a_while_is_no_refusal(monkeypatch):
    monkeypatch.setattr(certificate_refusals, "PROMPT_AFTER_HANDSHAKE", 0)
    async with open_wire() as wire:
        _, writer = await wire.connect(sni=HOST)
        writer.transport.abort()
    assert wire.problems == []


async def test_telemetry_may_refuse_the_certificate():
    async with open_wire(ignore_hosts=["metrics.example"]) as wire:
        _, writer = await wire.connect("metrics.example:443")
        with pytest.raises(ssl.SSLCertVerificationError):
            await writer.start_tls(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), server_hostname="metrics.example")
    assert ([call.route for call in wire.calls], wire.problems) == (["ignored"], [])
