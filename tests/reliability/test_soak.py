"""A server that runs for weeks must not grow."""

from tests.reliability.rig.processes import usage
from tests.server.editor import Editor
from tests.support import write

KEYSTROKES_A_TURN = 100
TURNS_A_SESSION = 50
LINES = "".join(f"line {number}\n" for number in range(200))


def one_turn(editor, root, number):
    session = {"session": f"s{number // TURNS_A_SESSION}"}
    talk = [{"role": "user", "content": f"prompt {number}"}]
    editor.request("hutch/turnBegin", session | {"prompt": f"prompt {number}", "conversation": talk})
    write(root, {f"agent{number % 20}": f"{LINES}{number}\n"})
    editor.request("hutch/turnEnd", session)
    if number % 10 == 0:
        assert editor.command("undo", **session)["outcome"] == "applied"
        editor.lenses(root / "agent1")
    if (number + 1) % TURNS_A_SESSION == 0:
        editor.request("hutch/sessionEnd", session)


def type_a_line(editor, file, number):
    buffer = editor.buffers[file]
    for column in range(KEYSTROKES_A_TURN):
        # The first key replaces the line that was typed last time.
        start, end = ({"line": 0, "character": at} for at in (column, column or KEYSTROKES_A_TURN))
        buffer.version += 1
        change = {"range": {"start": start, "end": end}, "text": f"{number:0100}"[column]}
        document = {"uri": file.as_uri(), "version": buffer.version}
        editor.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})
    buffer.text = f"{number:0100}\n{LINES}"
    if number % 5 == 0:
        editor.save(file)


def test_turns_and_keystrokes_leave_the_server_flat(root, env, long, counts):
    turns, typed = 10_000 if long else 100, root / "typed"
    write(root, {"typed": f"{0:0100}\n{LINES}", "agent1": LINES})
    editor, samples = Editor(env), []
    try:
        editor.initialize(root).open(typed)
        for number in range(1, turns + 1):
            type_a_line(editor, typed, number)
            one_turn(editor, root, number)
            editor.heard.clear()
            if number % (turns // 10) == 0:
                samples.append(usage(editor.process.pid))
        type_a_line(editor, typed, turns + 1)
        assert editor.command("status")["unsaved"] == ["typed"]
        assert editor.command("check", full=True)["ok"]
    finally:
        editor.quit()
    assert editor.log == b""
    # The first fifth fills the caches.
    memory, descriptors, threads = zip(*samples[1:], strict=True)
    assert max(memory) - memory[0] < 4096, memory
    assert max(descriptors) - descriptors[0] <= 4, descriptors
    assert max(threads) - threads[0] <= 2, threads
    counts["turns through one server"] += turns
    counts["keystrokes through one server"] += turns * KEYSTROKES_A_TURN
    for when, (kibibytes, open_files, _) in (("after a fifth", samples[1]), ("at the end", samples[-1])):
        counts[f"server's KiB of memory {when}"] += kibibytes
        counts[f"server's descriptors {when}"] += open_files
