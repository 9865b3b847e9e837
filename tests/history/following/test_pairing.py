import pytest

from hutch_ls.history.following import pairing
from hutch_ls.history.versions.draft import Draft
from hutch_ls.model.entries import Kind

LICENCE = "".join(f"# Term {number} of the licence\n" for number in range(8))


def pair(gone, came):
    draft = Draft(None)
    sides = (
        {path: draft.make(Kind.FILE, 0o644, text.encode()) for path, text in side.items()}
        for side in (gone, came)
    )
    return pairing.pair(draft, *sides)


@pytest.mark.parametrize(
    ("gone", "came", "wanted"),
    [
        ({"a": "x"}, {"b": "x"}, {"b": "a"}),
        ({"a": ""}, {"b": ""}, {}),
        ({"d/a": "x", "d/e": ""}, {"f/a": "x", "f/e": ""}, {"f/a": "d/a", "f/e": "d/e"}),
        ({"a.js": "x", "b.js": "x"}, {"b.ts": "x", "a.ts": "x"}, {"a.ts": "a.js", "b.ts": "b.js"}),
        ({"a": "one\ntwo\nthree\n"}, {"b": "one\nfour\nfive\n"}, {}),
        ({"a": LICENCE}, {"b": LICENCE + "x\n", "c": LICENCE + "y\n"}, {}),
        ({"a": LICENCE}, {"b": LICENCE + "x\n", "c": LICENCE + "much more\n"}, {"b": "a"}),
        ({"a": LICENCE}, {"b": LICENCE.replace("\n", "\r\n")}, {"b": "a"}),
        ({"a": "call(one,'two',three)\n"}, {"b": 'call(\n    one,\n    "two",\n    three,\n)\n'}, {"b": "a"}),
    ],
)
def test_what_counts_as_a_rename(gone, came, wanted):
    assert pair(gone, came) == wanted


@pytest.mark.parametrize("text", [LICENCE, LICENCE + "value = {0}\n"])
@pytest.mark.parametrize("edit", ["", "more\n"])
def test_three_thousand_renames_are_not_compared_each_with_each(monkeypatch, text, edit):
    compared = []
    share = pairing._share
    monkeypatch.setattr(pairing, "_share", lambda *sides: compared.append(1) or share(*sides))
    name = "new/other{0}" if "{0}" in text else "new/{0}"
    gone = {f"old/{number}": text.format(number) for number in range(3000)}
    came = {name.format(number): text.format(number) + edit for number in range(3000)}
    assert pair(gone, came) == dict(zip(came, gone, strict=True))
    assert len(compared) <= 5 * 3000
