"""Ignore rules mean what they mean to git."""

import os
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hutch_ls import HutchError, Workspace
from hutch_ls.worktree.patterns import Patterns
from tests.generators.budget import examples, scratch_root
from tests.support import git, paths, write

NAMES = [
    "a",
    "b",
    "ab",
    "a.b",
    "A",
    "é",
    "a b",
    "a ",
    "#a",
    "!a",
    "*",
    "[a]",
    "]",
    "-",
    "\\",
    "a\nb",
    "\udcff",
]
PATHS = [
    *NAMES,
    *(f"{folder}/{name}" for folder in ("a", "ab", "a/b", "b/a/b") for name in NAMES[:7]),
]
PLAIN = ["a", "a", "b", "b", "/", "/", "*", "*", "**", "?", "."]
ODD = [
    *"é #![]-^\\\r\tA\udcff",
    "\\ ",
    "\\/",
    "***",
    "[a-b]",
    "[!a]",
    "[]a]",
    "[b-a]",
    "[/]",
    "[é]",
    "[:",
    ":]",
]
ODD += [
    "[[:alpha:]]",
    "[[:upper:][:punct:]]",
    "[[:nothing:]]",
    "[a-]",
    "[A-B]",
    "[\\]]",
    "[+--]",
    "/**/",
    "**/",
    "/**",
]


def globs(pieces):
    bodies = st.lists(st.sampled_from(pieces), min_size=1, max_size=5).map("".join)
    # Versions of git differ on a `**` that directly follows a pattern's first, plain characters.
    bodies = bodies.filter(lambda body: not re.match(r"[^*?[\\]*[^*?[\\/]\*\*", body))
    return st.builds(str.__add__, st.sampled_from(["", "", "!"]), bodies)


def git_lists(folder, *arguments, paths=()):
    given = b"".join(os.fsencode(path) + b"\0" for path in paths)
    done = subprocess.run(["git", *arguments], cwd=folder, input=given, capture_output=True)
    assert done.returncode in (0, 1), done.stderr
    return set(map(os.fsdecode, filter(None, done.stdout.split(b"\0"))))


@examples(25)
@given(st.lists(globs(PLAIN + ODD), min_size=20, max_size=20), st.booleans())
def test_each_pattern_matches_what_git_matches(lines, ignores_case):
    with scratch_root() as root:
        git(root, "init", "--template=")
        git(root, "config", "core.ignoreCase", str(ignores_case))
        write(root, {f"{at}/.gitignore": os.fsencode(line + "\n") for at, line in enumerate(lines)})
        asked = [f"{at}/{path}" for at in range(len(lines)) for path in PATHS]
        ignored = git_lists(root, "check-ignore", "-z", "--stdin", paths=asked)
    for at, line in enumerate(lines):
        patterns = Patterns(line + "\n", ignores_case)
        assert set(filter(patterns.covers, PATHS)) == {p for p in PATHS if f"{at}/{p}" in ignored}, repr(line)


rule_files = st.dictionaries(
    st.sampled_from([".gitignore", "a/.gitignore", "a/b/.gitignore", "b/.gitignore", ".git/info/exclude"]),
    st.builds(
        lambda bom, lines, end: bom + end.join(lines),
        st.sampled_from(["", "\ufeff"]),
        st.lists(globs(PLAIN), min_size=1, max_size=5),
        st.sampled_from(["\n", "\r\n"]),
    ),
    min_size=1,
)
FILES = [
    "ab",
    "a.b",
    "a/a",
    "a/ab",
    "a/b/a",
    "a/b/b/a",
    "a/b/a.b",
    "a/.b/a",
    "b/b",
    "b/a/b",
    "b/a/a/b",
    "ba/a",
]


@examples(25)
@given(rule_files)
def test_a_snapshot_holds_the_files_that_git_would_add(rules):
    with scratch_root() as root, Workspace(root) as workspace:
        git(root, "init", "--template=")
        with workspace.turn():
            write(root, dict.fromkeys(FILES, "text") | rules)
        captured = {file.path for file in workspace.diff(1).files}
        assert captured == git_lists(root, "ls-files", "-z", "--others", "--exclude-standard")


@examples(100)
@given(st.text(alphabet="ab/*?[]!^-\\: \r\n\0é\udcff", max_size=20))
def test_any_text_is_a_rule_file_that_a_last_pattern_overrules(text):
    for last, verdict in (("ab", True), ("!ab", False)):
        assert Patterns(f"{text}\n{last}").verdict("a/ab", "ab", False) is verdict


@pytest.mark.parametrize(
    "pattern",
    [
        "'*a' * 200 + 'b'",
        "'**/a*/' * 60 + 'b'",
        "'**/' * 5000 + 'b'",
        "'**/*a*a*a*a*a*a*a*a*/' * 20 + 'b'",
        "'[' * 200_000",
        "'[[:a' * 50_000",
        "'[a' + '[:' * 100_000 + ']'",
        "'b' + ' ' * 500_000 + 'b'",
    ],
)
def test_a_hostile_pattern_does_not_hang(pattern):
    """In a process of its own, since nothing interrupts a regular expression."""
    program = (
        "from hutch_ls.worktree.patterns import Patterns\n"
        f"assert not Patterns({pattern}).covers('/'.join(['a' * 250] * 16 + ['a'] * 100))"
    )
    subprocess.run([sys.executable, "-c", program], check=True, timeout=30)


RULES = "# clé\nsecret\nclé\n"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_hutchignore_is_honoured_as_people_save_it(root, codec, end):
    write(root, {".hutchignore": ("\ufeff" + RULES.replace("\n", end)).encode(codec)})
    with Workspace(root) as workspace:
        with workspace.turn():
            write(root, {"secret": "key", "clé": "key", "plain": "text"})
        assert paths(workspace.diff(1).files) == ["plain"]


@pytest.mark.parametrize("name", [".hutchignore", "sub/.hutchignore"])
@pytest.mark.parametrize(
    "data",
    [
        "secret\n".encode("utf-16-le"),
        "secret\n".encode("utf-16-be"),
        RULES.encode("utf-32"),
        RULES.encode("cp1252"),
        b"first\n" + "secret\r\n".encode("utf-16-le"),
        None,
    ],
    ids=["utf-16-le", "utf-16-be", "utf-32", "cp1252", "appended to", "broken link"],
)
def test_a_hutchignore_that_cannot_be_understood_is_refused_by_name(root, name, data):
    write(root, {"sub/secret": "key"})
    (root / name).write_bytes(data) if data else (root / name).symlink_to("missing")
    with Workspace(root) as workspace:
        with pytest.raises(HutchError, match=re.escape(str(root / name))):
            workspace.save("refused")
        assert workspace.status(scan=False).captured_files == 0


def test_an_include_can_name_a_folder(root):
    write(root, {".gitignore": "local\n", ".hutch.toml": 'include = ["local/"]'})
    with Workspace(root) as workspace:
        with workspace.turn():
            write(root, {"local/a": "text"})
        assert "local/a" in paths(workspace.diff(1).files)
