"""What is served: a job without an agent's command."""

from collections.abc import Sequence
from dataclasses import replace

from ...evidence.errors import UserError
from ...evidence.run import Plan
from ...sandbox.server import vendor_urls
from ..job import Choices, Job, build_job
from ..options import check_options

CAPTURE = "serve"


def served_job(paths: Sequence[str], choices: Choices) -> Job:
    """Of a suite's agent only the labels apply, and neither its capture mode nor its time scale."""
    job = build_job(paths, replace(choices, command=(CAPTURE,), capture="env", time_scale=1))
    check_options(job.options)
    for each in job.scenarios:
        if any(fault.kind == "crash" for fault in each.scenario.faults):
            raise UserError(
                f"{each.scenario.id}: has a crash fault, but serve cannot kill an agent that it did not "
                'start. Use "kind: reset" in its place, or give the agent to afterwrite run as a command.'
            )
        if each.scenario.customer is not None or each.scenario.judged:
            raise UserError(
                f"{each.scenario.id}: has a customer or judged criteria, which serve does not support. "
                "Use afterwrite run."
            )
    return job


def faces_of(job: Job) -> dict[str, str]:
    return {name: url for each in job.scenarios for name, url in vendor_urls(each.blueprint).items()}


def allowed_hosts(job: Job) -> list[str]:
    return [*job.options.allow_hosts, *(host for each in job.scenarios for host in each.scenario.allow_hosts)]


def served_plan(job: Job) -> Plan:
    return job.plan().model_copy(update={"command": (), "capture": CAPTURE, "claim_source": None})
