"""A small editor that drives a real server process, with or without a plugin's half of the protocol."""

import itertools
import json
import os
import re
import subprocess
import threading
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote_to_bytes

from tests.support import eventually
from tests.systems import WINDOWS

CAPABILITIES = {
    "workspace": {
        "applyEdit": True,
        "workspaceEdit": {"documentChanges": True},
        "codeLens": {"refreshSupport": True},
    },
    "textDocument": {"hover": {"contentFormat": ["markdown", "plaintext"]}},
    "window": {"workDoneProgress": True, "showDocument": {"support": True}},
    "experimental": {"hutchBehind": True},
}


class Refused(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]
        self.data = error.get("data", {}).get("error", {})


@dataclass
class Buffer:
    text: str
    version: int = 1
    dirty: bool = False


def path_of(uri):
    return Path(os.fsdecode(unquote_to_bytes(uri.removeprefix("file:///" if WINDOWS else "file://"))))


class Editor:
    def __init__(self, env, command=("hutch-ls",)):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, env=env, cwd=env["HOME"], stdin=pipe, stdout=pipe, stderr=pipe
        )
        self.buffers = {}
        self.heard = []
        self.orphan_errors = []
        self.before = {}
        """What to do once, by method, before answering the server's next such request."""
        self.choices = []
        self.lacks = set()
        self._pending = {}
        self._ids = itertools.count(1)
        self._lock = threading.RLock()
        self.log = b""
        self._threads = [threading.Thread(target=job, daemon=True) for job in (self._listen, self._keep_log)]
        for thread in self._threads:
            thread.start()

    def initialize(self, *folders, capabilities=CAPABILITIES, **options):
        params = {
            "processId": None,
            "clientInfo": {"name": "Test editor"},
            "capabilities": capabilities,
            "workspaceFolders": [{"uri": folder.as_uri(), "name": "folder"} for folder in folders],
            "initializationOptions": options,
        }
        self.capabilities = self.request("initialize", params)["capabilities"]
        self.notify("initialized", {})
        return self

    def quit(self):
        with suppress(OSError):
            self.process.stdin.close()
        try:
            status = self.process.wait(30)
        finally:
            self.process.kill()
        for thread in self._threads:
            thread.join()
        self.process.stdout.close()
        self.process.stderr.close()
        return status

    # Messages.

    def write(self, body):
        with self._lock:
            self.process.stdin.write(b"Content-Length: %d\r\n\r\n" % len(body))
            self.process.stdin.write(body)
            self.process.stdin.flush()

    def notify(self, method, params=None):
        self._send(method=method, params=params)

    def expect(self, id):
        self._pending[id] = Future()
        return self._pending[id]

    def start(self, method, params=None):
        id = next(self._ids)
        answer = self.expect(id)
        self._send(id=id, method=method, params=params)
        return answer

    def request(self, method, params=None):
        return self.start(method, params).result(30)

    def start_command(self, command, /, **options):
        return self.start("workspace/executeCommand", {"command": f"hutch.{command}", "arguments": [options]})

    def command(self, command, /, **options):
        return self.start_command(command, **options).result(30)

    def sync(self):
        """Returns once the server has read everything sent so far."""
        self.request("hutch/state")

    def all_of(self, method):
        return [params for name, params in list(self.heard) if name == method]

    def wait_for(self, method, holding=""):
        return eventually(lambda: [each for each in self.all_of(method) if holding in json.dumps(each)])[-1]

    def change_folders(self, added=(), removed=()):
        added, removed = (
            [{"uri": each.as_uri(), "name": "folder"} for each in group] for group in (added, removed)
        )
        self.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": added, "removed": removed}})

    def configure(self, **settings):
        self.notify("workspace/didChangeConfiguration", {"settings": {"hutch": settings}})

    def lenses(self, file):
        found = self.request("textDocument/codeLens", {"textDocument": {"uri": file.as_uri()}})
        return {(lens["range"]["start"]["line"], lens["command"]["title"]): lens["command"] for lens in found}

    def click(self, command):
        return self.request(
            "workspace/executeCommand", {key: command[key] for key in ("command", "arguments")}
        )

    # What a person does.

    def open(self, file, text=None):
        buffer = self.buffers[file] = Buffer(
            self._disk(file) if text is None else text, dirty=text is not None
        )
        item = {"uri": file.as_uri(), "languageId": "text", "version": 1, "text": buffer.text}
        self.notify("textDocument/didOpen", {"textDocument": item})
        self.sync_unless_answering()

    def type(self, file, text, send=True):
        buffer = self.buffers[file]
        buffer.text, buffer.dirty = text, True
        buffer.version += 1
        if send:
            self.flush(file)

    def flush(self, file):
        buffer = self.buffers[file]
        document = {"uri": file.as_uri(), "version": buffer.version}
        self.notify(
            "textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": buffer.text}]}
        )

    def reload(self, file):
        self.type(file, self._disk(file))
        self.buffers[file].dirty = False

    def save(self, file):
        file.write_bytes(self.buffers[file].text.encode())
        self.buffers[file].dirty = False
        self.notify("textDocument/didSave", {"textDocument": {"uri": file.as_uri()}})
        self.sync()

    def close(self, file):
        del self.buffers[file]
        self.notify("textDocument/didClose", {"textDocument": {"uri": file.as_uri()}})

    def text(self, file):
        return self.buffers[file].text

    def dirty_buffers(self):
        return [
            {"uri": file.as_uri(), "text": each.text} for file, each in self.buffers.items() if each.dirty
        ]

    def sync_unless_answering(self):
        if threading.current_thread() is threading.main_thread():
            self.sync()

    # Answering the server.

    def _send(self, **message):
        self.write(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def _keep_log(self):
        self.log = self.process.stderr.read()

    def _listen(self):
        while header := self.process.stdout.readline():
            self.process.stdout.readline()
            message = json.loads(self.process.stdout.read(int(header.partition(b":")[2])).decode())
            if "method" in message:
                self.heard.append((message["method"], message.get("params")))
                if "id" in message:
                    threading.Thread(target=self._respond, args=(message,), daemon=True).start()
            elif (answer := self._pending.pop(message["id"], None)) is None:
                self.orphan_errors.append(message["error"])
            elif "error" in message:
                answer.set_exception(Refused(message["error"]))
            else:
                answer.set_result(message["result"])

    def _respond(self, message):
        self.before.pop(message["method"], lambda: None)()
        if message["method"] in self.lacks:
            self._send(id=message["id"], error={"code": -32601, "message": "Method not found"})
            return
        with suppress(OSError, ValueError), self._lock:
            self._send(id=message["id"], result=self._answer(message["method"], message.get("params")))

    def _answer(self, method, params):
        if method == "workspace/applyEdit" and "changes" in params["edit"]:
            ((uri, edits),) = params["edit"]["changes"].items()
            return self._apply_edit({"textDocument": {"uri": uri}, "edits": edits})
        if method == "workspace/applyEdit":
            return self._apply_edit(*params["edit"]["documentChanges"])
        if method == "window/showMessageRequest":
            choice = self.choices.pop(0) if self.choices else None
            return next((action for action in params["actions"] if action["title"] == choice), None)
        if method == "hutch/buffers":
            return {"buffers": self.dirty_buffers(), "unrecordable": self.unrecordable}
        if method == "hutch/updateBuffers":
            return {"results": [{"uri": each["uri"], **self._update(each)} for each in params["updates"]]}
        return None

    skips_stale_edits_silently = False
    ignores_versions = False
    unrecordable = ()

    def _apply_edit(self, change):
        file, version = path_of(change["textDocument"]["uri"]), change["textDocument"].get("version")
        if file not in self.buffers:
            self.open(file)
        if version not in (None, self.buffers[file].version) and not self.ignores_versions:
            self.flush(file)
            return {"applied": self.skips_stale_edits_silently}
        (edit,) = change["edits"]
        text = self.text(file)
        start, end = (_offset(text, edit["range"][side]) for side in ("start", "end"))
        self.type(file, text[:start] + edit["newText"] + text[end:])
        return {"applied": True}

    def _update(self, update):
        file = path_of(update["uri"])
        buffer = self.buffers.get(file)
        unsaved = buffer.text if buffer and buffer.dirty else None
        if unsaved != update["expected"]:
            return {"status": "changed", "text": unsaved}
        if buffer and not update.get("behind"):
            self.reload(file)
        if update["text"] is not None:
            if not buffer:
                self.open(file)
            self.type(file, update["text"])
        return {"status": "updated"}

    def _disk(self, file):
        return file.read_bytes().decode("utf-8-sig") if file.exists() else ""


def _offset(text, position):
    lines = re.findall(r"[^\n]*\n|[^\n]*$", text)
    if position["line"] >= len(lines):
        return len(text)
    line = lines[position["line"]].rstrip("\r\n").encode("utf-16-le")[: 2 * position["character"]]
    return sum(map(len, lines[: position["line"]])) + len(line.decode("utf-16-le"))
