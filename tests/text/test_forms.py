"""A conversion of line ends or of the encoding, by either side, merges with the other's edits."""

from itertools import permutations

import pytest

from hutch_ls.text.merge import merge, same_but_for_layout

FORMS = {
    "lf": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252"),
}
TEXT = "café\none\ntwo €\nthree\nlast"


def agents(text):
    return text.replace("one", "agent\nsmörgås")


def mine(text):
    return text.replace("two", "mine\nnaïve") + "\nmore"


@pytest.mark.parametrize(("old", "new"), list(permutations(FORMS, 2)))
def test_either_side_converts(old, new):
    old, new = FORMS[old], FORMS[new]
    assert set(merge(new(agents(TEXT)), new(mine(agents(TEXT))), old(TEXT))) == {old(mine(TEXT))}
    assert set(merge(old(agents(TEXT)), new(mine(agents(TEXT))), old(TEXT))) == {new(mine(TEXT))}
    assert same_but_for_layout(old(TEXT), new(TEXT), "f")


def test_mixed_line_ends_come_back_line_by_line():
    assert set(merge(b"a\nB\nc\nd\n", b"a\nB\nc\nmine\n", b"a\r\nb\nc\r\nd\n")) == {b"a\r\nb\nc\r\nmine\r\n"}
    assert set(merge(b"a\nb\nc\nD\n", b"a\nmine\nc\nD\n", b"a\nb\nc\r\nd\n")) == {b"a\nmine\nc\r\nd\n"}


def test_overwriting_a_conflict_keeps_my_other_edits():
    assert merge(b"A\nb\nc\n", b"me\nb\nmine\n", b"a\r\nb\r\nc\r\n") == (
        b"me\r\nb\r\nmine\r\n",
        b"a\r\nb\r\nmine\r\n",
    )


def test_what_the_old_encoding_cannot_hold_is_a_conflict():
    kept, taken = merge("é\nb\n".encode(), "é\nb\n日本\n".encode(), "é\nb\n".encode("latin-1"))
    assert kept == "é\nb\n日本\n".encode() != taken


def test_a_stray_byte_is_no_conversion():
    assert set(merge("é\nB\nc\n".encode(), "é\nB\nc\n".encode() + b"\xff\n", "é\nb\nc\n".encode())) == {
        "é\nb\nc\n".encode() + b"\xff\n"
    }
