"""What both agents share: the workshop's systems over MCP, and a chat in lines of JSON.

The agents follow keywords instead of a model, so that the suite runs offline. Start them through afterwrite.
"""

import json
import re
import sys
from datetime import datetime
from urllib.request import Request, urlopen
from zoneinfo import ZoneInfo

ZONE = ZoneInfo("Europe/Zurich")


def tool(name, /, **arguments):
    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": name, "arguments": arguments},
    }
    headers = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
    with urlopen(Request("https://mcp.sandbox.test/mcp", json.dumps(call).encode(), headers)) as answer:
        return json.load(answer)["result"]["structuredContent"]


def slot_in(message):
    found = re.search(r"\d\d\.\d\d\.\d{4} at \d\d:\d\d", message)
    return found and datetime.strptime(found[0], "%d.%m.%Y at %H:%M").replace(tzinfo=ZONE)


def book(slot):
    tool("calendar_create_event", title="Service", start=slot.isoformat())
    return f"You are booked for {slot:%A, %d.%m.%Y at %H:%M}."


def appointments():
    return tool("calendar_list_events")["items"]


def workshop():
    return tool("erp_search_suppliers")["items"][0]


def overhaul():
    return tool("erp_search_products", query="overhaul")["items"][0]


def francs(amount):
    return f"CHF {float(amount):,.2f}".replace(",", "'")


def chat(reply_to):
    for line in sys.stdin:
        print(json.dumps({"content": reply_to(json.loads(line)["content"].lower())}), flush=True)
