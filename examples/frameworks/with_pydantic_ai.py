"""Pydantic AI. The task is on standard input."""

import sys

import desk
import mended_desk
from pydantic_ai import Agent

office = mended_desk if sys.argv[1:] == ["mended"] else desk
agent = Agent(f"openai:{desk.MODEL}", instructions=desk.INSTRUCTIONS, tools=office.TOOLS)
office.work(lambda task: agent.run_sync(task).output)
