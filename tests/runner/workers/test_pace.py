import asyncio

from afterwrite import api
from afterwrite.proxy.net import pace
from tests.support.cli import agent, write_scenario


def test_api_run_spaces_out_the_starts_of_a_crowd(monkeypatch, tmp_path):
    waits, sleep = [], asyncio.sleep

    async def counted(seconds, *more):
        waits.append(seconds)
        return await sleep(seconds, *more)

    monkeypatch.setattr(pace, "START_SECONDS", 0.00123)
    monkeypatch.setattr(asyncio, "sleep", counted)
    scenario, command = write_scenario(tmp_path / "case.yaml"), agent("create", "search")[1:]
    assert api.run(scenario, command=command, trials=6, jobs=6, out=tmp_path / "run").gate == "passed"
    assert waits.count(0.00123) == 6 - pace.CROWD
