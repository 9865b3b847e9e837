import pytest

from tests.server.editor import Refused
from tests.support import write


def test_cat_copy_and_grep(plain, root, turn, tmp_path):
    write(root, {"a": "Old\n"})
    turn(plain, {"a": "new\n"})
    (match,) = plain.command("grep", pattern="old", ignoreCase=True)["matches"]
    assert match["removed"] == 1
    assert plain.command("cat", checkpoint=match["checkpoint"], path=(root / "a").as_uri())["text"] == "Old\n"
    plain.command("copy", checkpoint=1, folder=str(tmp_path / "copy"))
    assert (tmp_path / "copy/a").read_text() == "Old\n"
    with pytest.raises(Refused):
        plain.command("grep", pattern="(")


def test_no_event_waits_for_a_slow_pattern(plain, turn):
    turn(plain, {"a": "a" * 60 + "!\n"})
    slow = plain.start_command("grep", pattern="^(a|aa)+$")
    assert turn(plain, {"b": "b"}) == 2
    assert not slow.done()
