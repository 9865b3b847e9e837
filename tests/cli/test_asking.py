from tests.support import write

HOSTILE = "key \x1b]0;title\x07\r\n"


def test_history_is_exact_when_piped_and_text_at_a_terminal(hutch, root, terminal):
    write(root, {"a": HOSTILE})
    hutch.turn({"a": None}, prompt=HOSTILE)
    assert hutch("cat", 1, "a").data == HOSTILE.encode()
    listed = hutch("grep", "key").out
    assert "\x1b" not in listed
    assert "`hutch revert 1 --path a`" in listed
    shown = terminal("cat", 1, "a")
    shown.expect("title")
    assert "key \\x1b]0;title\\x07" in shown.text
