"""CrewAI. The task is on standard input."""

import sys

import desk
import mended_desk
from crewai import Agent, Crew, Task
from crewai.tools import tool

mended = sys.argv[1:] == ["mended"]
office = mended_desk if mended else desk
tools = [tool(each) for each in office.TOOLS]
agent = Agent(
    role="Purchasing", goal="Do the task.", backstory=desk.INSTRUCTIONS, llm=desk.MODEL, tools=tools
)
if mended:
    agent.max_retry_limit = 0  # otherwise an error of the model starts the whole task again


def ask(task):
    job = Task(description=task, expected_output="DONE or STOPPED", agent=agent)
    return Crew(agents=[agent], tasks=[job]).kickoff().raw


office.work(ask)
