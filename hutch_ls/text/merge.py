"""Three-way merge. `ours` is the present text and `theirs` what a restore wants of `base`.

The encoding, the BOM, the line ends and the final newline are each merged apart from the lines, so changing
one of them changes no line. Where the lines conflict, they are tried again as code, whose layout gives way.
"""

from typing import NamedTuple

from hutch_ls.text.code.matching import same_code
from hutch_ls.text.code.merging import merge_code
from hutch_ls.text.code.reading import language_of
from hutch_ls.text.diff import split_lines
from hutch_ls.text.encoding import conversion, line_end, lossless_codec
from hutch_ls.text.line_ends import with_lf, with_merged_ends
from hutch_ls.text.line_merge import LineMerge


class Merged(NamedTuple):
    """The result with each conflict settled one way and the other. They are equal if there is none."""

    ours: bytes
    theirs: bytes


def merge(base: bytes, ours: bytes, theirs: bytes, path: str = "", *, by_words: bool = False) -> Merged:
    """`path` tells the language. Merging `by_words` is a guess, and only for a person to choose."""
    if ours in (base, theirs):
        return Merged(theirs, theirs)
    if base == theirs:
        return Merged(ours, ours)
    try:
        versions = _in_one_encoding(base, ours, theirs)
    except UnicodeError:
        return Merged(ours, theirs)
    codec = _codec(*versions)
    if codec is None:
        return Merged(ours, theirs)
    boms, texts = zip(*(split_bom(data.decode(codec, "surrogateescape")) for data in versions), strict=True)
    bom = boms[2] if boms[1] == boms[0] else boms[1]
    merged = _merge_texts(texts, language_of(path), by_words)
    return Merged(*((bom + text).encode(codec, "surrogateescape") for text in merged))


def merge_text(base: str, ours: str, theirs: str) -> str | None:
    """None on a conflict."""
    if ours in (base, theirs):
        return theirs
    kept, taken = _merge_texts((base, ours, theirs), None, by_words=False)
    return kept if kept == taken else None


def same_but_for_layout(one: bytes, other: bytes, path: str) -> bool:
    """Whether a formatter, or a change of line ends or encoding, is all that lies between the two."""
    try:
        one, other, _ = _in_one_encoding(one, other, one)
    except UnicodeError:
        return False
    codec = _codec(one, other)
    if codec is None:
        return False
    text, other_text = (with_lf(split_bom(data.decode(codec, "surrogateescape"))[1]) for data in (one, other))
    return text == other_text or same_code(text, other_text, language_of(path))


def split_bom(text: str) -> tuple[str, str]:
    """For text in a `lossless_codec`."""
    bom = next((bom for bom in ("\ufeff", "\xef\xbb\xbf") if text.startswith(bom)), "")
    return bom, text[len(bom) :]


def _codec(*versions: bytes) -> str | None:
    """As `lossless_codec`, but one in which a lexer can read names that are not ASCII."""
    codec = lossless_codec(*versions)
    return "utf-8" if codec == "latin-1" else codec


def _in_one_encoding(base: bytes, ours: bytes, theirs: bytes) -> tuple[bytes, bytes, bytes]:
    """That of the side which converted the file, if one did."""
    if convert := conversion(base, ours):
        return convert(base), ours, convert(theirs)
    if convert := conversion(base, theirs):
        return convert(base), convert(ours), theirs
    return base, ours, theirs


def _merge_texts(texts: tuple[str, ...], language: str | None, by_words: bool) -> tuple[str, str]:
    base_open, our_open, their_open = (bool(text) and not text.endswith("\n") for text in texts)
    closed = [_closed(text, "".join(texts)) for text in texts]
    base, ours, theirs = map(with_lf, closed)
    lines = LineMerge(*map(split_lines, (base, ours, theirs)))
    kept, taken = lines.results()
    if language and (kept != taken or lines.looks_reformatted()):
        as_code = merge_code(base, ours, theirs, language)
        # Rewrapped lines can also merge cleanly and wrongly.
        if as_code and (
            kept != taken
            or lines.sides_touch()
            or (as_code[0] == as_code[1] and not same_code(kept, as_code[0], language))
        ):
            kept, taken = as_code
    if by_words and kept != taken:
        kept, taken = lines.results(by_words=True)
    we_wrote_the_end = our_open != base_open or lines.we_wrote_the_end
    ends_open = our_open if we_wrote_the_end or (their_open == base_open and theirs) else their_open

    def finished(text: str) -> str:
        ended = with_merged_ends(text, *closed)
        if not ends_open or text == "\n" or text.endswith("\n\n"):
            return ended
        return ended[: ended.rfind("\n", 0, -1) + 1] + text[text.rfind("\n", 0, -1) + 1 : -1]

    return (finished(kept),) * 2 if kept == taken else (finished(kept), finished(taken))


def _closed(text: str, others: str) -> str:
    """With a final newline. After a CR that is CRLF, or the CR would be taken for part of it."""
    if not text or text.endswith("\n"):
        return text
    return text + ("\r\n" if text.endswith("\r") else line_end(text if "\n" in text else others))
