"""Line ends are merged apart from the lines, so that converting them changes no line."""

from collections import Counter

from hutch_ls.text.diff import bare_lines, changed_runs, split_lines


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n")


def with_merged_ends(merged: str, base: str, ours: str, theirs: str) -> str:
    """`merged` has LF. Each line gets the end that it has on the side that last set it."""
    texts = (base, ours, theirs)
    if not any("\r\n" in text for text in texts):
        return merged
    if all(text.count("\r\n") == text.count("\n") for text in texts):
        return merged.replace("\n", "\r\n")
    lines = merged.split("\n")[:-1]
    our_change, their_change = _conversion(base, ours), _conversion(base, theirs)
    ended = []
    for line, old, our, their in zip(lines, *(_ends_in(text, lines) for text in texts), strict=True):
        if our and their:
            end = their if our == old else our
        elif our:
            end = their_change.get(our, our)
        elif their:
            end = our_change.get(their, their)
        else:
            end = "\r\n" if ours.endswith("\r\n") else "\n"
            end = their_change.get(end, end)
        ended.append(line + end)
    return "".join(ended)


def _ends_in(text: str, lines: list[str]) -> list[str | None]:
    """The end that each of the lines has in the text, if it is there."""
    ends: list[str | None] = list(_ends(text))
    for run in reversed(changed_runs(bare_lines(text), lines)):
        ends[run.start : run.end] = [None] * (run.new_end - run.new_start)
    return ends


def _conversion(old: str, new: str) -> dict[str, str]:
    """What became of each line end, where that happened to most of the lines that had it."""
    pairs = Counter(zip(_ends(old), _ends_in(new, bare_lines(old)), strict=True))
    return {was: now for (was, now), lines in pairs.items() if now and lines > pairs[was, was]}


def _ends(text: str) -> list[str]:
    return ["\r\n" if line.endswith("\r\n") else "\n" for line in split_lines(text)]
