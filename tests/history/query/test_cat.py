import base64

import pytest

from hutch_ls import HutchError


def test_a_file_at_each_kind_of_checkpoint(project, hutch):
    project.write({"f": "0\n", "still": "same\n"})
    hutch.begin_turn("s")
    project.action({"f": "1\n"})
    project.action({"f": "2\n"})
    hutch.end_turn("s")
    hutch.save("named")
    hutch.undo()
    project.write({"f": "mine\n"})
    wanted = {1: "0\n", "1.2": "1\n", "1.end": "2\n", "named": "2\n", "r1": "2\n", "now": "mine\n"}
    assert {ref: hutch.cat(ref, "f").text for ref in wanted} == wanted
    assert hutch.cat(1, "still").data == b"same\n"


@pytest.mark.parametrize("data", [b"\0\xff", b"\xef\xbb\xbfa\r\n", b"caf\xe9\n", "é".encode("utf-16")])
def test_bytes_that_are_not_plain_utf8_stay_exact(project, hutch, data):
    project.write({"f": data})
    project.turn({"f": None})
    found = hutch.cat(1, "f")
    assert found.data == base64.b64decode(found.base64) == data


def test_every_version_in_the_log_can_be_read_across_a_rename(project, hutch):
    text = "".join(f"line {n}\n" for n in range(20))
    project.write({"old": text, "other": "x"})
    project.turn({"old": text + "more\n"})
    project.turn({"old": None, "new": text + "more\n"})
    versions = [version.checkpoint for version in hutch.log("new").versions]
    assert [hutch.cat(ref, "new").text for ref in versions] == [text, text + "more\n", text + "more\n"]
    with pytest.raises(HutchError, match="a version of old"):
        hutch.cat(versions[0], "other")


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("new", "There is no new"),
        ("d", "is a folder"),
        ("node_modules/x", "not captured"),
        ("../x", "outside"),
    ],
)
def test_what_has_no_bytes_is_an_error(project, hutch, path, message):
    project.write({"d/f": "", "node_modules/x": "x"})
    project.turn({"new": "n"})
    with pytest.raises(HutchError, match=message):
        hutch.cat(1, path)
