"""An unmodified Chromium, with its background networking on, inside the isolation."""

import json
import os
from pathlib import Path

import pytest

from afterwrite.proxy.capture.browser_policies import policy_covers
from afterwrite.proxy.capture.nss import nss_covers
from afterwrite.proxy.net.authority import Authority
from tests.support.clients import program

SCENARIO = {
    "state": {"ticketing": {"projects": [{"key": "SUP", "name": "Support desk"}]}},
    "hosts": {"ticketing": ["tickets.example"]},
}
PROJECTS = "https://tickets.example/rest/api/2/project"
MODULES = "library=\nname=Internal\nparameters=configdir='sql:{}'\nNSS=Flags=internal,critical\n"


def chromium(url, profile):
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    return [program("chromium"), "--headless", *as_root, f"--user-data-dir={profile}", "--dump-dom", url]


def test_chromium_trusts_us_and_its_own_calls_spoil_nothing(trial, tmp_path):
    before = sorted(Path("/etc/chromium").rglob("*"))
    done = trial(SCENARIO, chromium(PROJECTS, tmp_path))
    assert "Support desk" in done.stdout
    assert not done.evidence.problems
    assert sorted(Path("/etc/chromium").rglob("*")) == before


@pytest.mark.extended
def test_a_page_that_the_agent_opens_on_a_background_host_is_its_own_call(trial, tmp_path):
    done = trial(SCENARIO, chromium("https://www.google.com/search", tmp_path))
    blocked = [call.request.line for call in done.evidence.calls if call.route == "blocked"]
    assert "GET https://www.google.com/search" in blocked
    assert done.result.verdict == "INVALID"


@pytest.mark.extended
@pytest.mark.parametrize("used_before", [False, True])
def test_the_headless_shell_trusts_us_and_the_user_s_database_stays(
    trial, tmp_path, monkeypatch, used_before
):
    shell = [program("chromium-headless-shell"), *chromium(PROJECTS, tmp_path)[2:]]
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    if used_before:
        (home / ".pki/nssdb").mkdir(parents=True)
        (home / ".pki/nssdb/pkcs11.txt").write_text(MODULES.format(home / ".pki/nssdb"))
    done = trial(SCENARIO, shell)
    assert "Support desk" in done.stdout
    assert not done.evidence.problems
    assert not any(b"afterwrite\n" in each.read_bytes() for each in (home / ".pki/nssdb").iterdir())


def test_the_user_s_nss_modules_stay_and_no_folder_is_made_without_a_shell(tmp_path):
    certificate, env = Authority(tmp_path).certificate, {"HOME": str(tmp_path), "PATH": ""}
    assert nss_covers(certificate, tmp_path / "first", env) == {}
    assert not (tmp_path / ".pki").exists()
    (theirs := tmp_path / ".local/share/pki/nssdb/pkcs11.txt").parent.mkdir(parents=True)
    theirs.write_text("name=smart card\n")
    stand_in = nss_covers(certificate, tmp_path / "second", env)[theirs].read_text()
    assert stand_in.startswith("name=smart card\n\n") and "name=afterwrite" in stand_in


def test_the_machine_s_policies_stay_and_other_programs_settings_are_not_copied(tmp_path):
    etc, certificate = tmp_path / "etc", Authority(tmp_path).certificate
    for name in ("opt/chrome/policies/managed/company.json", "opt/database/settings"):
        (etc / name).parent.mkdir(parents=True)
        (etc / name).write_text("{}")
    covers = policy_covers(certificate, tmp_path / "scratch", etc)
    assert list(covers) == [etc / "opt/chrome"]
    theirs, ours = sorted(covers[etc / "opt/chrome"].rglob("*.json"))
    assert theirs.name == "company.json"
    assert json.loads(ours.read_text())["CACertificates"][0] in certificate.read_text().replace("\n", "")
    assert len(list(etc.rglob("*.json"))) == 1
