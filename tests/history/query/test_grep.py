import random
from collections import Counter

import pytest

from hutch_ls import HutchError
from hutch_ls.store.tables.contents import Contents


def lives(hutch, pattern, **options):
    """Also checks that each match's checkpoint holds its line."""
    found = hutch.grep(pattern, **options).matches
    for match in found:
        assert hutch.cat(match.checkpoint, match.path).text.splitlines()[match.line - 1] == match.text
    return [(match.path, match.text, match.added, match.removed) for match in found]


def test_each_life_of_a_line_is_one_match(project, hutch):
    project.write({"a": "key 0\n", "untouched": "key\n"})
    project.turn({"a": "key 0\nkey 1\n", "b": "key b\n"})
    project.turn({"a": "key 0\n", "b": None})
    project.turn({"a": "key 1\ntop\nkey 0\n"})
    assert lives(hutch, "key") == [
        ("a", "key 0", None, None),
        ("a", "key 1", 1, 2),
        ("a", "key 1", 3, None),
        ("b", "key b", 1, 2),
        ("untouched", "key", None, None),
    ]
    assert lives(hutch, "key", paths=["b"]) == [("b", "key b", 1, 2)]
    assert hutch.grep("key", limit=2).more == 3


def test_of_two_equal_lines_the_right_one_ends(project, hutch):
    project.turn({"a": "one\npass\nend\n"})
    project.turn({"a": "one\npass\nend\ntwo\npass\n"})
    project.turn({"a": "one\nend\ntwo\npass\n"})
    assert lives(hutch, "pass") == [("a", "pass", 1, 3), ("a", "pass", 2, None)]


def test_a_line_lives_on_through_a_rename_and_new_line_ends(project, hutch):
    text = "".join(f"line {n}\n" for n in range(20))
    project.turn({"old": text})
    project.turn({"old": None, "new": text})
    project.turn({"new": text.replace("\n", "\r\n")})
    assert lives(hutch, "line 7$") == [("new", "line 7", 1, None)]


def test_edits_since_the_last_checkpoint_count(project, hutch):
    project.turn({"a": "key old\n"})
    project.write({"a": "key mine\n"})
    assert lives(hutch, "key") == [("a", "key old", 1, None), ("a", "key mine", None, None)]
    stories = [match.story for match in hutch.grep("key").matches]
    assert stories == ["added by turn 1, removed by you", "added by you, still there"]


def test_text_that_was_never_saved_is_found(project, hutch):
    project.write({"a": "key saved\n"})
    project.editor.type("a", "key saved\nkey typed\n")
    project.turn({"b": "b"})
    project.editor.type("a", "key saved\nother\n")
    project.turn({"b": "c"})
    assert [life[1] for life in lives(hutch, "key")] == ["key saved", "key typed"]


def test_prompts_commands_and_replies(project, hutch):
    hutch.begin_turn("s", prompt="First\nAdd a.Retry")
    project.action({"a": "aXretry\n"}, command="grep a.retry")
    hutch.end_turn("s", reply="No a.RETRY left")
    found = hutch.grep("a.retry", ignore_case=True, fixed=True)
    assert found.matches == []
    assert [(each.turn, each.field, each.text) for each in found.turns] == [
        (1, "prompt", "Add a.Retry"),
        (1, "command", "grep a.retry"),
        (1, "reply", "No a.RETRY left"),
    ]


def test_ignored_data_and_binary_files_stay_out(project, hutch):
    project.write({".gitignore": "*.env\n", "a.env": "SECRET=1\n", "b.env": "SECRET=2\n", "bin": b"SECRET\0"})
    project.turn({"a.env": "SECRET=3\n", "c.env": "SECRET=4\n"})
    project.turn({"c.env": None})
    project.write({"a.env": "SECRET=5\n"})
    assert hutch.cat(1, "a.env").text == "SECRET=1\n"
    assert hutch.grep("SECRET").matches == []


def test_each_content_is_read_once(project, hutch, monkeypatch):
    for number in range(6):
        project.turn({"a": f"key {number % 2}\n", "b": f"key {number % 3}\n"})
    read, get = Counter(), Contents.get
    monkeypatch.setattr(Contents, "get", lambda self, digest: read.update([digest]) or get(self, digest))
    assert len(hutch.grep("k.y").matches) == 12
    assert list(read.values()) == [1, 1, 1]


def test_a_bad_or_slow_pattern_is_an_error(project, hutch):
    project.turn({"a": "a" * 60 + "!\n"})
    with pytest.raises(HutchError, match="not a regular expression"):
        hutch.grep("(")
    with pytest.raises(HutchError, match="still being matched after 1 s"):
        hutch.grep("^(a|aa)+$", seconds=1)


def test_the_lives_add_up_to_every_version(project, hutch):
    rng, lines, versions = random.Random(7), [], []
    for _ in range(25):
        at = rng.randint(0, len(lines))
        lines[at : at + rng.randint(0, 2)] = rng.choices(["k1", "k2", "k3", "x"], k=rng.randint(0, 4))
        project.turn({"f": "".join(line + "\n" for line in lines)})
        versions.append(Counter(line for line in lines if line != "x"))
    found = lives(hutch, "k")
    for turn, held in enumerate(versions, 1):
        assert Counter(text for _, text, added, removed in found if added <= turn < (removed or 99)) == held
