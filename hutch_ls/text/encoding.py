"""Between disk bytes and buffer text, which editors decode, normalise and sometimes damage."""

import codecs
import re
from collections.abc import Callable, Iterator
from itertools import islice

from hutch_ls.text.diff import bare_lines, changed_runs, split_lines

_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_LEGACY_CODECS = (
    *(
        "latin-1",
        "iso8859-2",
        "iso8859-15",
        "koi8-r",
        "gb18030",
        "cp932",
        "cp949",
        "cp950",
        "euc-jp",
        "cp874",
    ),
    *(f"cp{page}" for page in (1252, 1250, 1251, *range(1253, 1259))),
)
_SAMPLED_WORDS = 50


def decode(data: bytes) -> str | None:
    """The text without its BOM, or None for binary data. What is not Unicode is taken for Latin-1."""
    bom, codec = _detect(data)
    return data[len(bom) :].decode(codec) if codec else None


def text_bytes(text: str) -> bytes:
    """How buffer text is stored. Editors can send lone surrogates."""
    return text.encode("utf-8", "surrogatepass")


def bytes_text(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def line_end(text: str) -> str:
    return "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"


def lossless_codec(*versions: bytes) -> str | None:
    """A codec that splits each version into lines and gives the same bytes back; None if one is binary."""
    if not any(b"\0" in data for data in versions):
        return "latin-1"
    found = {_detect(data)[1] for data in versions if data}
    return found.pop() if found in ({"utf-16-le"}, {"utf-16-be"}) else None


def conversion(old: bytes, new: bytes) -> Callable[[bytes], bytes] | None:
    """If `new` is in another encoding than `old`: what converts likewise, or raises `UnicodeError`."""
    (_, source), (bom, target) = _detect(old), _detect(new)
    if source == target or not source or not target or not old or not new:
        return None
    legacy = "latin-1"
    if legacy in (source, target):
        data, text = (old, decode(new) or "") if source == legacy else (new, decode(old) or "")
        legacy = _legacy_codec(data, text)
        # One stray byte also makes a file no UTF-8. Converted text has its words in their other spelling.
        spelled = set(_foreign_words(data.decode(legacy, "replace")))
        if spelled.isdisjoint(_foreign_words(text)):
            return None

    def convert(data: bytes) -> bytes:
        own_bom, codec = _detect(data)
        if codec is None or codec == target:
            return data
        text = data[len(own_bom) :].decode(legacy if codec == "latin-1" else codec)
        return bom + text.encode(legacy if target == "latin-1" else target)

    return convert


def shows(data: bytes, text: str) -> bool:
    """Whether `text` is what some editor would show for these bytes."""
    shown = as_buffer(data, text)
    if shown is None:
        shown = data.decode("utf-8", "replace")
    return shown == text or _normalised(shown) == _normalised(text)


def as_buffer(data: bytes, like: str) -> str | None:
    """Disk bytes as the editor that holds `like` would show them; None if binary."""
    bom, codec = _detect(data)
    if codec is None:
        return None
    if codec == "latin-1":
        codec = "utf-8" if "\ufffd" in like else _legacy_codec(data, like)
    text = data[len(bom) :].decode(codec, "replace")
    if "\r" not in text and "\r" not in like:
        return text
    if "\n" not in like or 0 < like.count("\r\n") < like.count("\n"):
        return text
    return text.replace("\r\n", "\n").replace("\n", line_end(like))


def as_decoded(lines: list[str], like: bytes) -> list[str]:
    """A buffer's lines, with those that it shares with `like` spelled as `decode` gives them.

    The two differ where the file is not Unicode: VS Code shows U+FFFD, and another editor its own guess.
    """
    if _detect(like)[1] != "latin-1":
        return lines
    exact, shown = bare_lines(decode(like) or ""), bare_lines(as_buffer(like, "\n".join(lines)) or "")
    spelled: list[str] = []
    at = 0
    for run in changed_runs(shown, lines):
        spelled += exact[at : run.start] + lines[run.new_start : run.new_end]
        at = run.end
    return spelled + exact[at:] if len(exact) == len(shown) else lines


def encoding_name(data: bytes) -> str | None:
    bom, codec = _detect(data)
    return "not Unicode" if codec == "latin-1" else codec and codec.upper() + " with BOM" * bool(bom)


def as_disk(text: str, like: bytes) -> bytes:
    """Buffer text in the encoding of `like`. Lines that the two share keep their very bytes."""
    bom, codec = _detect(like)
    if codec is None:
        return text_bytes(text)
    exact = like[len(bom) :].decode(codec)
    old, new = split_lines(exact), split_lines(text)
    if "\n" in exact:
        new = split_lines(text.replace("\r\n", "\n").replace("\n", line_end(exact)))
    if codec == "latin-1" and (legacy := _legacy_codec(like, text)) != codec:
        new = [line.encode(legacy, "replace").decode(codec) for line in new]
    lines: list[str] = []
    at = 0
    for run in changed_runs(_comparable(as_buffer(like, text) or ""), _comparable(text)):
        lines += old[at : run.start] + new[run.new_start : run.new_end]
        at = run.end
    try:
        return bom + "".join(lines + old[at:]).encode(codec, "surrogatepass")
    except UnicodeEncodeError:
        return text_bytes(text)


def _legacy_codec(data: bytes, text: str) -> str:
    """For bytes that are not Unicode: the codec in which most of the text's words are found in them."""
    words = set(islice(_foreign_words(text), _SAMPLED_WORDS))

    def evidence(codec: str) -> int:
        spelled = (word.encode(codec, "ignore") for word in words)
        return sum(
            word == form.decode(codec, "ignore") and form in data
            for word, form in zip(words, spelled, strict=True)
        )

    return max(_LEGACY_CODECS, key=evidence) if words else "latin-1"


def _foreign_words(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r"[^\0-\x7f]+", text))


def _normalised(text: str) -> str:
    # Neovim sends a newline for an empty file.
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text or "\n"


def _comparable(text: str) -> list[str]:
    lines = bare_lines(text)
    if lines and not text.endswith("\n"):
        lines[-1] += "\0"
    return lines


def _detect(data: bytes) -> tuple[bytes, str | None]:
    bom = next((bom for bom in _BOMS if data.startswith(bom)), b"")
    codec = _BOMS.get(bom, "utf-8")
    try:
        return bom, None if "\0" in data.decode(codec) else codec
    except UnicodeDecodeError:
        return b"", None if b"\0" in data else "latin-1"
