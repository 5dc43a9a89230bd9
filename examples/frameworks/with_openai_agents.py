"""The OpenAI Agents SDK. The task is on standard input."""

import sys

import desk
import mended_desk
from agents import Agent, Runner, function_tool

office = mended_desk if sys.argv[1:] == ["mended"] else desk
tools = [function_tool(each) for each in office.TOOLS]
agent = Agent("Purchasing", instructions=desk.INSTRUCTIONS, model=desk.MODEL, tools=tools)
office.work(lambda task: Runner.run_sync(agent, task).final_output)
