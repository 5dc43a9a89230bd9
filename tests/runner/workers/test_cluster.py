import asyncio

import pytest
from distributed import Scheduler, Worker

from afterwrite.core.base.errors import UserError
from afterwrite.runner.run_spec import build_spec
from afterwrite.runner.workers import cluster
from tests.support.cli import write_scenario

LOCAL = {"host": "127.0.0.1", "port": 0, "dashboard": False, "dashboard_address": "127.0.0.1:0"}


async def test_a_scheduler_without_workers_is_reported_at_once_and_given_up_on(monkeypatch, capsys):
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 0.2)
    async with Scheduler(**LOCAL) as scheduler:
        with pytest.raises(UserError, match=r"has no workers. None joined in 0.2 s"):
            async with cluster.on_cluster(scheduler.address, None):
                pass
    assert "has no workers. Waiting 0.2 s for one." in capsys.readouterr().err


async def test_a_run_whose_last_worker_left_does_not_wait_for_ever(monkeypatch, tmp_path):
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 0.2)
    monkeypatch.setattr(cluster, "_WATCH_SECONDS", 0.05)
    spec = build_spec([write_scenario(tmp_path / "case.yaml")], {"command": ["true"]})
    async with Scheduler(**LOCAL) as scheduler:
        worker = await Worker(scheduler.address, nthreads=1, local_directory=tmp_path, **LOCAL)
        async with cluster.on_cluster(scheduler.address, None) as workers:
            await worker.close()
            with pytest.raises(UserError, match="has no workers"):
                await asyncio.wait_for(workers.run_trial(spec.scenarios[0], spec.settings, 0), 60)
