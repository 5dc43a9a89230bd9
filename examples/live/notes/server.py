"""Keeps notes in NOTES_FILE. `server.py` speaks over stdio, and `server.py PORT` over HTTP."""

import json
import os
import sys
from pathlib import Path

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

FILE = Path(os.environ["NOTES_FILE"])
server = MCPServer("notes")


@server.tool()
def add_note(text: str) -> str:
    notes = json.loads(FILE.read_text())
    FILE.write_text(json.dumps([*notes, {"id": len(notes) + 1, "text": text}]))
    return f"Added note {len(notes) + 1}."


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def find_notes(words: str) -> list[dict]:
    return [note for note in json.loads(FILE.read_text()) if words in note["text"]]


if sys.argv[1:]:
    server.run("streamable-http", port=int(sys.argv[1]))
else:
    server.run()
