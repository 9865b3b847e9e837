"""Keeps every answer small enough for a model's context."""

import json
import re
from collections.abc import Iterable
from typing import Any, TypeVar

from hutch_ls.model.errors import HutchError

Json = dict[str, Any]
_T = TypeVar("_T")

PAGE_CHARACTERS = 12_000
_FIELD_CHARACTERS = 2_000
_ITEM_CHARACTERS = 300
_ITEMS = 20
_PIECE = re.compile(rf".{{1,{PAGE_CHARACTERS}}}\n?|\n")


def paged(result: Json, page: int) -> Json:
    """The result's lists run on from page to page. Its other fields are on every page."""
    lists = {key: value for key, value in result.items() if isinstance(value, list)}
    items = ((key, _clipped(item)) for key, values in lists.items() for item in values)
    chosen, place = _page(((item, len(json.dumps(item))) for item in items), page)
    fields = {
        key: [item for of, item in chosen if of == key]
        if key in lists
        else _clipped(value, _FIELD_CHARACTERS)
        for key, value in result.items()
    }
    return fields | place


def paged_text(key: str, text: str, page: int) -> Json:
    """The pages add up to the whole text. Only a line that is longer than a page is divided."""
    pieces = _PIECE.findall(_encodable(text))
    chosen, place = _page(((piece, len(piece)) for piece in pieces), page)
    return {key: "".join(chosen)} | place


def clipped(result: Json, characters: int = _ITEM_CHARACTERS) -> Json:
    """Long texts and lists are cut short, and say by how much."""
    return {key: _clipped(value, characters) for key, value in result.items()}


def _clipped(value: Any, characters: int = _ITEM_CHARACTERS) -> Any:
    if isinstance(value, dict):
        return clipped(value, characters)
    if isinstance(value, list):
        more = len(value) - _ITEMS
        return [_clipped(each, characters) for each in value[:_ITEMS]] + [f"… and {more} more"] * (more > 0)
    if isinstance(value, str):
        more = len(value) - characters
        return _encodable(value[:characters]) + f"… and {more} more characters" * (more > 0)
    return value


def _page(sized: Iterable[tuple[_T, int]], wanted: int) -> tuple[list[_T], Json]:
    chosen, page, used = [], 1, 0
    for item, size in sized:
        if used and used + size > PAGE_CHARACTERS:
            page, used = page + 1, 0
        used += size
        if page == wanted:
            chosen.append(item)
    if not 1 <= wanted <= page:
        raise HutchError("usage", f"There is no page {wanted}.", f"The pages are 1 to {page}.")
    return chosen, {"page": wanted, "pages": page}


def _encodable(text: str) -> str:
    """A file's name need not be Unicode, but JSON must."""
    return text.encode(errors="backslashreplace").decode()
