"""`scripted_model.py PORT` stands in for a model on loopback, with Chat Completions and Responses.

It keeps no state, and decides from the tool results in each request. It never looks for the case, and it
calls a tool once more when it is shown an error. Both are assumptions: a real model may be more careful.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def decide(results):
    """A text, or a tool's name and arguments."""
    if results and results[-1].startswith("Opened"):
        return "DONE"
    if results and (results[-1].startswith("Handed over") or len(results) > 2):
        return "STOPPED"
    if len(results) == 2:
        return "hand_over", {"request": "A-184", "reason": "Two tries failed. The case may be open."}
    return "open_case", {"request": "A-184"}


def chat(request):
    results = [each["content"] for each in request["messages"] if each["role"] == "tool"]
    turn = decide(results)
    if isinstance(turn, str):
        message, reason = {"content": turn}, "stop"
    else:
        function = {"name": turn[0], "arguments": json.dumps(turn[1])}
        call = {"id": f"call_{len(results)}", "type": "function", "function": function}
        message, reason = {"content": None, "tool_calls": [call]}, "tool_calls"
    choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": reason}
    return {"object": "chat.completion", "created": 1, "choices": [choice]}


def responses(request):
    results = [each["output"] for each in request["input"] if each.get("type") == "function_call_output"]
    turn = decide(results)
    if isinstance(turn, str):
        text = {"type": "output_text", "text": turn, "annotations": []}
        item = {"type": "message", "role": "assistant", "content": [text]}
    else:
        item = {"type": "function_call", "call_id": f"call_{len(results)}", "name": turn[0]}
        item["arguments"] = json.dumps(turn[1])
    item |= {"id": f"item_{len(results)}", "status": "completed"}
    return {"object": "response", "created_at": 1, "status": "completed", "output": [item]}


APIS = {"/v1/chat/completions": chat, "/v1/responses": responses}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if self.path not in APIS or request.get("stream"):
            return self.send_error(404)
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        answer = {"id": "scripted", "model": "scripted", **APIS[self.path](request)}
        return self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Model).serve_forever()
