"""What is pending, as agents and the person edit one file."""

import os

import pytest

from hutch_ls import Workspace
from hutch_ls.history.review.book import Book
from tests.history.review.conftest import hunks, ids, pending, text

# From "a b c d e": the steps, then the hunks, then the file once they are all rejected.
CASES = {
    "two places": ("agent: A b c d E", ["a > A", "e > E"], "a b c d e"),
    "rewritten thrice": ("agent: a B c d e; agent: a X Y c d e; agent: a Z c d e", ["b > Z"], "a b c d e"),
    "put back by the agent": ("agent: a B c d e; agent: a b c d e", [], "a b c d e"),
    "one put back": ("agent: a B c d e; agent: a b c D e", ["d > D"], "a b c d e"),
    "mine above and below": ("agent: a B c d e; me: a m B n c d e", ["b > B"], "a m b n c d e"),
    "my edits beside it": ("agent: a B c d e; me: m B n d e", ["b > B"], "m b n d e"),
    "mine inside": ("agent: a B C d e; me: a B m C d e", ["b > B", "c > C"], "a b m c d e"),
    "I rewrite its line": ("agent: a B c d e; me: a m c d e", [], "a m c d e"),
    "I rewrite one of three": ("agent: a B C D e; me: a B m D e", ["b > B", "d > D"], "a b m d e"),
    "I rewrite it all": ("agent: a X Y e; me: a m e", [], "a m e"),
    "I delete one of its lines": ("agent: a X Y b c d e; me: a Y b c d e", ["> Y"], "a b c d e"),
    "I edit beside a removal": ("agent: a b d e; me: a m n e", ["c >"], "a m c n e"),
    "I type the old line": ("agent: a B c D e; me: m b c D e", ["d > D"], "m b c d e"),
    "it rewrites mine": (
        "agent: A b c d e; me: A b m d e; agent: A b X d e",
        ["a > A", "m > X"],
        "a b m d e",
    ),
    "kept, then edited": ("agent: a B c d e; keep; agent: a X c d e", ["B > X"], "a B c d e"),
    "kept, then put back": ("agent: a B c d e; keep; agent: a b c d e", ["B > b"], "a B c d e"),
    "kept, then shifted": (
        "agent: a B c d e; keep; me: m a B c d e; agent: X m a B c d e",
        ["> X"],
        "m a B c d e",
    ),
    "undone": ("agent: a B c d e; undo", [], "a b c d e"),
    "the later one undone": ("agent: a B c d e; agent: a X c d e; undo", ["b > B"], "a b c d e"),
    "undone and redone": ("agent: a B d e; undo; me: a b c d m; redo", ["b c > B"], "a b c d m"),
    "kept, undone and redone": ("agent: a B c d e; keep; undo; redo", [], "a B c d e"),
    "two undone in turn": ("agent: a X b c d e; keep; agent: a Y b c d e; undo; undo", [], "a b c d e"),
    "put aside and back": ("agent: A b d e; me: a b c d e; me: A b d e", ["a > A", "c >"], "a b c d e"),
    "back after my edit": (
        "agent: A b c d e; me: a b c d e; me: a b c d m; me: A b c d m",
        ["a > A"],
        "a b c d m",
    ),
}


def play(project, steps):
    for number, step in enumerate(steps.split(";")):
        who, _, words = step.strip().partition(":")
        if who == "agent":
            project.turn({"f": text(words)})
        elif who == "me":
            project.write({"f": text(words)})
            project.hutch.save(f"mine-{number}")
        elif who == "keep":
            project.hutch.keep(all=True)
        else:
            assert getattr(project.hutch, who)().outcome == "applied"


@pytest.mark.parametrize(("steps", "expected", "rejected"), CASES.values(), ids=CASES)
def test_hunks(project, hutch, steps, expected, rejected):
    play(project, steps)
    assert pending(hutch).get("f", []) == expected
    hutch.reject(all=True)
    assert (project.read("f"), pending(hutch)) == (text(rejected), {})


def test_a_hunk_has_its_turns_place_and_words(project, hutch):
    project.turn({"f": "a\nb = 1\nc\nd\ne\n"}, prompt="first")
    project.turn({"f": "a\nb = 2\nc\nd\ne\n"}, prompt="second")
    (before,) = ids(hutch)
    project.write({"f": "mine\na\nb = 2\nc\nd\ne\n"})
    review = hutch.review(texts=True)
    (file,) = review.files
    (hunk,) = file.hunks
    assert (hunk.id, hunk.turns, hunk.line, hunk.old_line) == (before, [1, 2], 3, 3)
    assert [(words.line, words.start, words.end) for words in hunk.new_words] == [(3, 1, 5)]
    assert [turn.prompt for turn in review.turns] == ["first", "second"]
    assert (file.kept_text, file.text) == (text("mine a b c d e"), project.read("f"))


def test_files_that_have_no_lines(project, hutch):
    project.write({"old.bin": b"\0one", "gone": "x\n", "run": "r\n"})
    original = {path: (project.root / path).read_bytes() for path in ("old.bin", "gone", "run", "f")}

    def work():
        project.write({"old.bin": b"\0two", "gone": None, "deep/er/new": "n\n", "empty": ""})
        (project.root / "run").chmod(0o755)
        os.symlink("f", project.root / "link")

    project.turn(work)
    assert pending(hutch) == {
        "deep/er/new": ["> n"],
        "empty": ["Empty file added"],
        "gone": ["x >"],
        "link": ["Link added"],
        "old.bin": ["Binary file changed"],
        "run": ["Mode 644 to 755"],
    }
    assert [file.change for file in hutch.review().files][:3] == ["added", "added", "deleted"]
    before = ids(hutch)
    hutch.reject(all=True)
    assert {path.name: path.read_bytes() for path in project.root.iterdir()} == original
    assert ((project.root / "run").stat().st_mode & 0o777, project.active()) == (0o644, [])
    hutch.redo()
    assert ids(hutch) == before
    hutch.keep(all=True)
    assert pending(hutch) == {}


def test_my_lines_in_a_new_file_outlive_it(project, hutch):
    project.turn({"new": text("X Y"), "bin": b"\0agent"})
    project.write({"new": text("X mine Y"), "bin": b"\0mine"})
    assert pending(hutch) == {"new": ["> X", "> Y"]}
    hutch.reject(all=True)
    assert (project.read("new"), project.read("bin")) == ("mine\n", "\0mine")


@pytest.mark.parametrize("renamer", ["me", "agent", "agent, in two calls"])
def test_a_mark_and_an_id_survive_a_rename(project, hutch, renamer):
    project.turn({"f": text("A b c d E")})
    first, second = ids(hutch)
    hutch.keep(ids=[first])
    moved = {"g": project.read("f"), "f": None}
    if renamer == "me":
        project.write(moved)
    else:
        hutch.begin_turn("s", reports_actions=True)
        for files in [moved] if renamer == "agent" else [{"g": moved["g"]}, {"f": None}]:
            project.action(files)
            hutch.review()
        hutch.end_turn("s")
    assert pending(hutch) == {"g": ["Renamed from f"] * (renamer != "me") + ["e > E"]}
    assert ids(hutch)[-1] == second
    hutch.reject(all=True)
    assert (project.files(), pending(hutch)) == ({"g" if renamer == "me" else "f": text("A b c d e")}, {})


def test_a_formatter_changes_nobodys_mind(project, hutch):
    project.write({"m.py": "a=1\n\nb=2\n\nc=3\n"})
    project.turn({"m.py": "a=f(1,2)\n\nb=2\n\nc=g('x',4)\n"})
    hutch.keep(ids=ids(hutch)[:1])
    project.write({"m.py": 'a = f(1, 2)\n\nb = 2\n\nc = g(\n    "x",\n    4,\n)\n'})
    assert pending(hutch) == {"m.py": ['c=3 > c = g(     "x",     4, )']}
    project.turn({"m.py": project.read("m.py").replace("f(1, 2)", "f(\n    1,\n    2,\n)")})
    assert len(hunks(hutch)) == 1
    hutch.reject(all=True)
    assert project.read("m.py") == "a = f(\n    1,\n    2,\n)\n\nb = 2\n\nc=3\n"
    hutch.redo()
    hutch.keep(undo=True)
    assert [hunk.old_lines for hunk in hunks(hutch)] == [["a=1"], ["c=3"]]


def test_a_block_that_i_move_is_still_pending(project, hutch):
    block = "def total(cart):\n    prices = cart.prices()\n    return sum(prices)\n"
    project.turn({"f": block + text("a b c d e")})
    project.write({"f": text("a b c d e") + block})
    assert [(hunk.line, len(hunk.new_lines), hunk.turns) for hunk in hunks(hutch)] == [(6, 3, [1])]
    hutch.reject(all=True)
    assert project.read("f") == text("a b c d e")


@pytest.mark.parametrize(
    ("first", "agents", "mine", "rejected"),
    [
        (b"a\r\nb\r\nc", b"a\r\nB\r\nc", b"m\r\nB\r\nc", b"m\r\nb\r\nc"),
        (b"a\nb\n", b"a\nB\n", b"a\r\nB\r\n", b"a\r\nb\r\n"),
        (b"a\nb", b"a\nB", b"a\nB\nm\n", b"a\nb\nm\n"),
        (b"\xef\xbb\xbfa\nb\n", b"\xef\xbb\xbfA\nb\n", b"\xef\xbb\xbfm\nA\nb\n", b"\xef\xbb\xbfm\na\nb\n"),
        (b"\xe9\nb\xe9\n", b"\xe9\nB\n", b"\xe9\nB\nm\n", b"\xe9\nb\xe9\nm\n"),
        (b"\xe9\nb\xe9\n", b"\xe9\nB\n", "é\nB\n".encode(), "é\nbé\n".encode()),
        tuple(each.encode("utf-16") for each in ("a\nb\n", "a\nB\n", "m\nB\n", "m\nb\n")),
    ],
)
def test_files_as_people_save_them(project, hutch, first, agents, mine, rejected):
    project.write({"f": first})
    project.turn({"f": agents})
    project.write({"f": mine})
    (hunk,) = hunks(hutch)
    assert hunk.new_lines in (["A"], ["B"])
    hutch.reject(ids=[hunk.id])
    assert ((project.root / "f").read_bytes(), pending(hutch)) == (rejected, {})


def test_ignored_data_is_not_reviewed(project, hutch):
    project.write({".gitignore": "*.csv\n", "rows.csv": "1\n"})
    project.turn({"rows.csv": "2\n", "more.csv": "3\n"})
    assert (len(hutch.show().data), pending(hutch)) == (2, {})


def test_a_setting_hides_it(project, hutch):
    project.turn({"f": text("A b c d e")})
    hutch.configure({"review": False})
    assert (hutch.review().hidden, pending(hutch), hutch.waiting()) == (True, {}, {})
    hutch.configure({})
    assert hutch.waiting() == {"f": 1}


def test_asking_again_records_nothing(project, hutch):
    hutch.begin_turn("s")
    project.write({"f": text("A b c d e")})
    running = ids(hutch)
    hutch.end_turn("s")
    for words in ("A b c d m", "A b c d n"):
        project.write({"f": text(words)})
        assert ids(hutch) == running
    assert [version.author for version in hutch.log("f").versions] == ["first", "agent"]


@pytest.mark.parametrize("budget", [{"max_turns": 1}, {"max_age_days": 1}])
def test_what_is_pending_outlives_its_turns(project, hutch, later, budget):
    project.write({"bin": b"\0first"})
    project.turn({"f": text("A b c d e"), "bin": b"\0second"})
    project.turn({"f": text("A b c d E"), "bin": b"\0third"})
    hutch.keep(ids=ids(hutch)[-1:])
    for number in range(6):
        project.turn({"other": f"{number}\n"})
    hutch.end_session("s")
    later(days=2)
    with Workspace(project.root, settings=budget) as fresh:
        assert {1, 2} <= set(fresh.prune().turns)
        assert pending(fresh) == {"bin": ["Binary file changed"], "f": ["a > A"], "other": ["> 5"]}
        fresh.reject(all=True)
        assert (project.files(), pending(fresh)) == ({"f": text("a b c d E"), "bin": "\0first"}, {})
        assert fresh.check(full=True).ok
        fresh.redo()
        assert len(ids(fresh)) == 3


@pytest.mark.parametrize(
    ("meanwhile", "expected"), [("turn", {"f": ["a > A", "e > E"]}), ("keep", {})], ids=["turn", "keep"]
)
def test_nobody_waits_while_a_backlog_is_worked_out(project, hutch, monkeypatch, meanwhile, expected):
    project.turn({"f": text("A b c d e")})
    take_in = Book._take_in

    def slowly(*arguments):
        monkeypatch.setattr(Book, "_take_in", take_in)
        take_in(*arguments)
        with Workspace(project.root) as other:
            if meanwhile == "keep":
                other.keep(all=True)
            else:
                with other.turn("meanwhile"):
                    project.write({"f": text("A b c d E")})

    monkeypatch.setattr(Book, "_take_in", slowly)
    assert pending(hutch) == expected
