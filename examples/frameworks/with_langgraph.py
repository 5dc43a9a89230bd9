"""LangGraph, through LangChain's `create_agent`. The task is on standard input."""

import sys

import desk
import mended_desk
from langchain.agents import create_agent

office = mended_desk if sys.argv[1:] == ["mended"] else desk
agent = create_agent(f"openai:{desk.MODEL}", office.TOOLS, system_prompt=desk.INSTRUCTIONS)
office.work(lambda task: agent.invoke({"messages": [task]})["messages"][-1].text)
