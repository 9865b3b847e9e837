"""The server as a process: its start and end, bad input, and what it uses."""

import json
import os
import random
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from lsprotocol import types
from pytest_lsp import ClientServerConfig, client_capabilities

from hutch_ls import open_workspace
from hutch_ls.link import wire
from hutch_ls.link.client import residents, send
from hutch_ls.server.features.commands import COMMANDS
from hutch_ls.server.features.turn_events import EVENTS
from hutch_ls.server.features.views import REQUESTS
from hutch_ls.server.rpc.params import synopsis
from tests.link.fuzz import mangle, odd_value
from tests.server.editor import Refused
from tests.support import eventually, tree, write
from tests.systems import not_on_windows

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def kibibytes(editor, measure):
    lines = Path(f"/proc/{editor.process.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(measure))


async def test_another_client_library_with_a_real_editors_capabilities(root, env):
    client = await ClientServerConfig(server_command=["hutch-ls"], server_env=env).start()
    try:
        await client.initialize_session(
            types.InitializeParams(capabilities=client_capabilities("neovim"), root_uri=root.as_uri())
        )
        await client.protocol.send_request_async("hutch/turnBegin", {"session": "s"})
        write(root, {"a.txt": "agent\n"})
        await client.protocol.send_request_async("hutch/turnEnd", {"session": "s"})
        document = types.TextDocumentIdentifier(uri=(root / "a.txt").as_uri())
        lenses = await client.text_document_code_lens_async(types.CodeLensParams(text_document=document))
        assert [lens.command.title for lens in lenses] == ["Keep", "Reject", "Turn 1"]
    finally:
        await client.shutdown_session()
        await client.stop()


def test_the_life_cycle(launch, root):
    editor = launch()
    with pytest.raises(Refused) as early:
        editor.command("list")
    assert early.value.code == -32002
    editor.initialize(root)
    assert [each["editor"] for each in residents(root)] == ["Test editor"]
    editor.notify("hutch/turnBegin", {"session": "s"})
    assert editor.request("shutdown") is None
    with open_workspace(root) as workspace:
        assert workspace.status().open_turns == [1]
    with pytest.raises(Refused, match="shut down"):
        editor.command("list")
    editor.notify("exit")
    assert editor.process.wait(30) == 0
    assert os.listdir(Path(os.environ["HUTCH_HOME"], "run")) == []


def test_events_already_sent_are_recorded_when_the_editor_dies(launch, root):
    editor = launch().initialize(root, plugin=True)
    editor.notify("hutch/turnBegin", {"session": "s"})
    editor.notify("hutch/turnEnd", {"session": "s"})
    assert editor.quit() == 1
    with open_workspace(root) as workspace:
        assert workspace.show(1).state == "done"


@not_on_windows("it has no signal that suspends a process")
def test_a_stopped_editor_holds_up_only_its_own_workspace_and_a_restore_says_so(launch, root, tmp_path):
    editor = launch().initialize(root)
    editor.process.send_signal(signal.SIGSTOP)
    try:
        send(str(root), [("begin_turn", {})], timeout=30)
        write(root, {"a": "agent\n"})
        (tmp_path / "other").mkdir()
        assert residents(tmp_path / "other") == []
        with open_workspace(root) as workspace:
            assert "editor did not answer" in str(workspace.undo(uncertain="undo").skipped)
    finally:
        editor.process.send_signal(signal.SIGCONT)
    editor.wait_for("hutch/didRestore")
    assert len(editor.command("list", all=True)["turns"]) == 1


@not_on_windows("it uses named pipes")
def test_without_unix_sockets_the_editor_works_alone(launch, root, turn):
    program = "import _socket; del _socket.AF_UNIX; from hutch_ls.server import main; main()"
    editor = launch(command=[sys.executable, "-c", program]).initialize(root)
    turn(editor, {"a": "agent\n"})
    assert editor.command("undo")["outcome"] == "applied"
    assert (residents(root), editor.all_of("window/showMessage")) == ([], [])


@pytest.mark.parametrize(
    ("params", "says"),
    [
        (b"{oops}", "not valid JSON"),
        (b"[NaN]", "finite"),
        (b"[1e999]", "finite"),
        (b"[" * wire.MAX_DEPTH + b"]" * wire.MAX_DEPTH, "nested"),
        (b"[" * 100_000 + b"]" * 100_000, "nested"),
        (b'"text"', "takes one object"),
        (b'{"session": "s", "conversation": {"a": 1}}', "must be an array"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_request_gets_an_error(plain, params, says):
    answer = plain.expect("mine")
    plain.write(b'{"jsonrpc":"2.0","method":"hutch/turnBegin","params":%b,"id":"mine"}' % params)
    with pytest.raises(Refused, match=says):
        answer.result(30)
    assert plain.command("list")["turns"] == []


def test_a_malformed_change_does_not_become_the_buffers_text(plain, root):
    write(root, {"a": "text\n"})
    plain.open(root / "a")
    plain.command("init")
    document = {"uri": (root / "a").as_uri(), "version": 2}
    plain.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": None}]})
    assert plain.command("status")["unsaved"] == []
    plain.wait_for("window/showMessage", "textDocument/didChange are malformed")


@linux_only
def test_limits_and_keystrokes_leave_memory_and_descriptors_flat(launch, root, turn):
    editor = launch().initialize(root)
    file = root / "a"
    turn(editor, {"a": "line\n" * 200})
    editor.open(file)

    def work():
        for number in range(4000):
            editor.type(file, "line\n" * 200 + str(number))
            if number % 100 == 0:
                send(str(root), [("begin_turn", {}), ("end_turn", {})], timeout=30)
                editor.lenses(file)
        editor.sync()
        return kibibytes(editor, "VmRSS"), len(os.listdir(f"/proc/{editor.process.pid}/fd"))

    (memory, descriptors), (later_memory, later_descriptors) = work(), work()
    assert later_memory - memory < 2048
    assert later_descriptors - descriptors <= 3

    for params, says in [
        (b'"%b"' % (b"x" * wire.MAX_BYTES), "larger than 128 MiB"),
        (b"[%b0]" % (b"[]," * wire.MAX_VALUES), "more than 4,000,000 values"),
    ]:
        answer = editor.expect(0)
        editor.write(b'{"jsonrpc":"2.0","id":0,"method":"hutch/turnBegin","params":%b}' % params)
        with pytest.raises(Refused, match=says):
            answer.result(30)
    assert kibibytes(editor, "VmHWM") - later_memory < 64 * 1024


def test_fuzzed_messages_are_all_answered_and_touch_nothing_outside(launch, root, tmp_path, turn):
    chance = random.Random(7)
    write(
        tmp_path, {"outside/secret": "untouched\n", "project/a": "old\n", "project/.git/config": "[core]\n"}
    )
    guarded = [tmp_path / "outside", root / ".git"]
    before = list(map(tree, guarded))
    editor = launch().initialize(root)
    turn(editor, {"a": "CONTENTS\n"})
    editor.open(root / "a")
    uri = (root / "a").as_uri()
    likely = [
        1,
        "1",
        "1.1",
        "r1",
        "s",
        "a",
        True,
        "../outside/secret",
        ".git/config",
        uri,
        [],
        ["a"],
        "now",
        "set",
    ]

    def params(declared):
        names = [name.rstrip("?") for name in declared.split() if "?" not in name or chance.random() < 0.25]
        return {name: chance.choice(likely) if chance.random() < 0.7 else odd_value(chance) for name in names}

    answers = []
    for _ in range(25):
        # A wrong `workspace` would stop these before they reach the engine.
        for name, command in COMMANDS.items():
            declared = synopsis(command.options).replace("workspace?", "")
            answers.append(editor.start_command(name.removeprefix("hutch."), **params(declared)))
        for method, event in EVENTS.items():
            answers.append(editor.start(method, params(synopsis(event.options).replace("workspace?", ""))))
        for method, request in REQUESTS.items():
            answers.append(editor.start(method, params(synopsis(request.options) + " buffers?")))
        document = {"textDocument": {"uri": chance.choice([uri, odd_value(chance)]), "version": 1}}
        for method in ("codeLens", "codeAction", "hover"):
            answers.append(
                editor.start(f"textDocument/{method}", document | params("range position context"))
            )
        for method in ("didOpen", "didChange", "didSave"):
            editor.notify(f"textDocument/{method}", document | params("contentChanges"))
        for method in ("workspace/didChangeConfiguration", "$/cancelRequest", "no/such/method"):
            editor.notify(method, odd_value(chance))
        editor.write(json.dumps(odd_value(chance)).encode())
        editor.write(mangle(chance, b'{"jsonrpc":"2.0","id":"x","method":"hutch/state","params":{}}')[:-1])
    errors = [error for answer in answers if (error := answer.exception(60))]
    assert 100 < len(errors) < len(answers) - 100
    assert [error for error in errors if error.data.get("kind") == "internal"] == []
    assert eventually(lambda: editor.orphan_errors)
    assert editor.command("check")["ok"]
    editor.quit()
    assert editor.log.decode() == ""
    assert list(map(tree, guarded)) == before


def test_version_and_help_need_no_client():
    for option, says in (("--version", b"hutch-ls 0."), ("--help", b"language server")):
        assert says in subprocess.run(["hutch-ls", option], capture_output=True, check=True).stdout
