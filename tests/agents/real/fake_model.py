"""A scripted model for the real agents: `python fake_model.py FOLDER`.

Each request that offers tools is appended to `requests.jsonl` and answered with the next call in
`script.json`, or with plain text if that is null or there is none.
"""

import json
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8099
ONE_AT_A_TIME = threading.Lock()


def codex_reply(call):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if call and isinstance(call["input"], str):
        item = {"type": "custom_tool_call", "call_id": new_id(), **call}
    elif call:
        names = {key: call[key] for key in ("namespace", "name") if key in call}
        item = {"type": "function_call", "call_id": new_id(), **names, "arguments": json.dumps(call["input"])}
    response = {"id": new_id(), "usage": {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def gemini_reply(call):
    part = {"functionCall": {"name": call["name"], "args": call["input"]}} if call else {"text": "Done."}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    return [{"candidates": [candidate], "usageMetadata": usage}]


def chat_reply(call):
    delta = {"content": "Done."}
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["input"])}
        delta = {"tool_calls": [{"index": 0, "id": new_id(), "type": "function", "function": function}]}
    last = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    return [{"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}, {"choices": [last]}]


def new_id():
    return f"call_{uuid.uuid4().hex[:12]}"


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with ONE_AT_A_TIME:
            call = self.next_call(request) if request.get("tools") else None
        replies = {"/v1/responses": codex_reply, "/v1/chat/completions": chat_reply}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for chunk in replies.get(self.path, gemini_reply)(call):
            self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

    def next_call(self, request):
        folder = Path(sys.argv[1])
        with open(folder / "requests.jsonl", "a") as requests:
            print(json.dumps(request), file=requests)
        calls = json.loads((folder / "script.json").read_text())
        if not calls:
            return None
        (folder / "script.json").write_text(json.dumps(calls[1:]))
        return calls[0]

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    print("ready", flush=True)
    server.serve_forever()
