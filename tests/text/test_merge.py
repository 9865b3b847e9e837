"""The laws of the diff and the merge, as pure functions."""

from collections import Counter
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from hutch_ls.text import diff
from hutch_ls.text.conflicts import conflict_lines, with_markers
from hutch_ls.text.diff import changed_runs, split_lines
from hutch_ls.text.hunks import line_runs, without_hunks
from hutch_ls.text.merge import merge, merge_text
from tests.generators.budget import examples
from tests.generators.texts import forms, stories

# Few different lines, so that there are many ways to align them.
repetitive = st.lists(st.sampled_from(["a\n", "b\n", "c\n", "\n", "a\r\n", "}\n"]), max_size=10)
texts = st.builds(lambda lines, last: "".join(lines) + last, repetitive, st.sampled_from(["", "", "a", "\r"]))


def rebuilt(old, new):
    lines = list(old)
    runs = changed_runs(old, new)
    for run in reversed(runs):
        assert old[run.start : run.end] != new[run.new_start : run.new_end]
        lines[run.start : run.end] = new[run.new_start : run.new_end]
    for above, below in pairwise(runs):
        assert below.start - above.end == below.new_start - above.new_end > 0
    return lines


@examples(150)
@given(texts, texts)
def test_a_diff_rebuilds_the_new_text(old, new):
    assert "".join(rebuilt(split_lines(old), split_lines(new))) == new


@examples(100)
@given(
    st.integers(1, 600), st.lists(st.tuples(st.integers(0, 600), st.integers(0, 3), repetitive), max_size=4)
)
def test_few_edits_to_a_long_text_are_found_and_no_more(length, edits):
    old = [f"{number}\n" if number % 3 else "}\n" for number in range(length)]
    new = list(old)
    for at, removed, added in edits:
        new[at : at + removed] = added
    assert rebuilt(old, new) == new
    found = sum(run.end - run.start + run.new_end - run.new_start for run in changed_runs(old, new))
    assert found <= sum(removed + len(added) for _, removed, added in edits)


@examples(50)
@given(st.lists(st.integers(0, 12), max_size=40), st.lists(st.integers(0, 12), max_size=40))
def test_a_diff_too_large_to_align_exactly_still_rebuilds_it(monkeypatch, old, new):
    monkeypatch.setattr(diff, "_MAX_PAIRS", 6)
    assert rebuilt(old, new) == new


@examples(50)
@given(texts, texts)
def test_taking_back_every_hunk_gives_the_old_text(old, new):
    old, new = old.encode(), new.encode()
    assert without_hunks(old, new, range(1, len(line_runs(old, new)) + 1)) == old


@examples(50)
@given(texts, texts)
def test_one_sided_and_identical_changes_merge_exactly(base, changed):
    assert merge_text(base, base, changed) == changed
    assert merge_text(base, changed, base) == changed
    assert merge_text(base, changed, changed) == changed


@examples(200)
@given(stories(apart=True), forms)
def test_changes_to_different_lines_merge_and_no_other_byte_moves(story, form):
    before, after, present, wanted = map(form.encode, story)
    assert merge(after, present, before) == (wanted, wanted)


@examples(200)
@given(stories(repeats=True), forms)
def test_no_line_of_the_persons_vanishes_without_a_conflict(story, form):
    before, after, present, _ = map(form.encode, story)
    merged = merge(after, present, before)
    assert story.persons_lines <= set(form.lines(merged.ours))
    if merged.ours != merged.theirs:
        assert story.persons_lines <= set(form.lines(with_markers(merged)))
        lines = conflict_lines(present, merged)
        assert lines
        assert all(1 <= first <= last <= max(1, len(story.present)) for first, last in lines)


def test_repeated_lines_do_not_pass_the_persons_edit_off_as_part_of_the_restore():
    base, ours, theirs = ("\n".join(letters) + "\n" for letters in ("abcbda", "abcP", "adcbcbc"))
    assert merge_text(base, ours, theirs) is None


@examples(100)
@given(stories(), forms.filter(lambda form: form.final_newline or len(form.line_ends) == 1))
def test_taking_the_old_side_leaves_nothing_of_the_agents_and_invents_nothing(story, form):
    """Among repeated lines, or as a line's end changes, an agent's line can look moved or retyped."""
    before, after, present, _ = map(form.encode, story)
    lines = form.lines(merge(after, present, before).theirs)
    assert set(lines) <= {line.text for line in (*story.before, *story.present)} - story.agents_lines
    assert len(lines) == len(set(lines))


@examples(200)
@given(texts, texts, texts)
def test_a_clean_merge_keeps_as_many_copies_of_a_line_as_neither_side_took_away(base, ours, theirs):
    merged = merge_text(base, ours, theirs)
    if merged is not None:
        was, mine, other, now = (Counter(text.split()) for text in (base, ours, theirs, merged))
        for line in was | mine | other | now:
            assert mine[line] + other[line] >= now[line] >= mine[line] - was[line]


@examples(30)
@given(st.lists(st.binary(max_size=6).map(lambda data: b"\0" + data), min_size=3, max_size=3, unique=True))
def test_binary_data_that_both_changed_is_a_conflict(versions):
    base, ours, theirs = versions
    assert merge(base, ours, theirs) == (ours, theirs)
    assert with_markers(merge(base, ours, theirs)) is None
