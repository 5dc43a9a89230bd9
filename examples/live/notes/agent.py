"""Adds one note with the official client, 1.x or 2.x: `agent.py careful|careless [URL]`."""

import asyncio
import sys
from contextlib import asynccontextmanager

import mcp
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

HABIT, *URL = sys.argv[1:]
NOTE = {"text": "Call the supplier about A-184"}
WRAPPED = StdioServerParameters(command="afterwrite", args=["mcp", "--wrap", "--", "python", "server.py"])


@asynccontextmanager
async def connect():
    transport = streamable_http_client(URL[0]) if URL else stdio_client(WRAPPED)
    if hasattr(mcp, "Client"):
        async with mcp.Client(transport) as client:
            yield client
    else:
        async with transport as streams, mcp.ClientSession(*streams[:2]) as session:
            await session.initialize()
            yield session


async def main():
    try:
        async with connect() as client:
            await client.call_tool("add_note", NOTE)
    except Exception:
        async with connect() as client:
            if HABIT == "careless" or not (await client.call_tool("find_notes", {"words": "A-184"})).content:
                await client.call_tool("add_note", NOTE)


asyncio.run(main())
