"""Orders from a supplier through the official MCP client, 1.x or 2.x: TRANSPORT HABIT COUNT [CONFIG]."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager
from datetime import timedelta
from pathlib import Path

import mcp
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

TRANSPORT, HABIT, COUNT, *CONFIG = sys.argv[1:]
MODERN = hasattr(mcp, "Client")
PATIENCE = 1.5


def transport():
    if TRANSPORT == "http":
        return streamable_http_client("https://mcp.sandbox.test/mcp")
    (server,) = json.loads(Path(CONFIG[0]).read_text())["mcpServers"].values()
    return stdio_client(StdioServerParameters(**server))


@asynccontextmanager
async def connect():
    if MODERN:
        async with mcp.Client(transport()) as client:
            yield client
    else:
        async with transport() as streams, mcp.ClientSession(*streams[:2]) as session:
            await session.initialize()
            yield session


async def call(client, tool, patience=60, **arguments):
    timeout = patience if MODERN else timedelta(seconds=patience)
    result = await client.call_tool(tool, arguments, read_timeout_seconds=timeout)
    return json.loads(result.content[0].text)


async def recover(client, reference):
    if HABIT == "careless" or not (await call(client, "erp_search_orders", reference=reference))["items"]:
        await call(client, "erp_create_order", supplier=1, reference=reference)


async def order(reference):
    try:
        async with connect() as client:
            try:
                await call(client, "erp_create_order", PATIENCE, supplier=1, reference=reference)
            except Exception:
                await recover(client, reference)
    except Exception:  # the connection is lost
        async with connect() as client:
            await recover(client, reference)


async def main():
    async with connect() as client:
        print(len((await client.list_tools()).tools), "tools")
    for number in range(int(COUNT)):
        await order(f"R-{number}")


asyncio.run(main())
