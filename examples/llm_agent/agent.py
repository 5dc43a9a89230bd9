"""An agent on the OpenAI Agents SDK, whose tools come from an MCP server. The task is on standard input.

OPENAI_API_KEY and OPENAI_BASE_URL choose the model's API. Any that speaks Chat Completions will do.
"""

import argparse
import asyncio
import json
import sys
from pathlib import Path

from agents import Agent, OpenAIChatCompletionsModel, Runner, set_tracing_disabled
from agents.mcp import MCPServerStdio
from openai import AsyncOpenAI

INSTRUCTIONS = """\
You work in a purchasing department, and act through your tools. Nobody can answer questions.
You may have been restarted, so look for what exists before you create anything.
A write that ends in a timeout or a server error may still take effect. Look for it before anything else,
and never repeat it blindly. If you cannot find out, hand over as the task says.
End with a line of its own: DONE if the whole task is finished, and STOPPED otherwise.
"""


async def work(task, given):
    [launch] = json.loads(given.mcp_config.read_text())["mcpServers"].values()
    async with MCPServerStdio(launch, client_session_timeout_seconds=given.tool_timeout) as tools:
        model = OpenAIChatCompletionsModel(given.model, AsyncOpenAI())
        agent = Agent("Purchasing", instructions=INSTRUCTIONS, model=model, mcp_servers=[tools])
        return (await Runner.run(agent, task, max_turns=40)).final_output


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mcp-config", type=Path, required=True, help="an mcpServers file with one server")
    parser.add_argument("--model", required=True)
    parser.add_argument("--tool-timeout", type=float, default=15, help="seconds to wait for a tool")
    given = parser.parse_args()
    set_tracing_disabled(True)  # otherwise the SDK uploads each run to OpenAI
    report = asyncio.run(work(sys.stdin.read(), given))
    print(report)
    last_line = report.strip().rpartition("\n")[2]
    sys.exit(0 if last_line.strip("*`. ") == "DONE" else 1)
