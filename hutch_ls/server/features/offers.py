"""What can be done from a file, as code lenses and as code actions."""

from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types

from hutch_ls.model.diffs import Annotations, PlacedHunk
from hutch_ls.model.review import Review, ReviewHunk
from hutch_ls.server.editor.client import inert
from hutch_ls.server.editor.missed import missed_turn
from hutch_ls.server.features import phrases
from hutch_ls.server.features.views import EVERY_TURN, OpenFile

MAX_HUNKS = 200
_TURNS_UNASKED = 5
_WITHOUT_LINES = {"rename": " the new name", "mode": " the new mode", "whole": " the whole change"}


class _Offer(NamedTuple):
    title: str
    command: str
    options: dict[str, object]


def code_lenses(file: OpenFile, _: types.CodeLensParams) -> list[dict[str, object]]:
    """Only what waits for an answer has a lens. A turn is named where its hunks begin."""
    if not file.root.workspace.settings.code_lens:
        return []
    review = file.root.workspace.review_file(file.path, file.text, texts=False)
    turns, named = {turn.turn: turn for turn in review.turns}, None
    placed, last_line = [(0, offer) for offer in _merge(file)], file.text.count("\n")
    for hunk in _pending(review)[:MAX_HUNKS]:
        offers = _answers([hunk], _WITHOUT_LINES.get(hunk.kind, ""))
        turn = turns.get(max(hunk.turns, default=0))
        if turn and turn is not named:
            offers.append(_preview(file, turn.turn)._replace(title=phrases.headline(named := turn, 40)))
        placed += [(min(hunk.line - 1, last_line), offer) for offer in offers]
    # As plain data: turning hundreds of lsprotocol objects into JSON takes longer than all the rest.
    return [
        {
            "range": {"start": (at := {"line": line, "character": 0}), "end": at},
            "command": _command(file, offer),
        }
        for line, offer in placed
    ]


def code_actions(file: OpenFile, params: types.CodeActionParams) -> list[dict[str, object]]:
    # An editor that asks for one kind, as on save, may run what it gets.
    if params.context.only:
        return []
    is_asked_for = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
    limit = EVERY_TURN if is_asked_for else _TURNS_UNASKED
    annotations = file.root.workspace.annotate(file.path, file.text, limit=limit)
    pending = _pending(file.root.workspace.review_file(file.path, file.text, texts=False))
    first, last = params.range.start.line + 1, params.range.end.line + 1
    final = file.text.count("\n") + (not file.text.endswith("\n"))

    def is_in_range(line: int, lines: int) -> bool:
        return min(line, final) <= last and first < line + max(lines, 1)

    offers = []
    for hunk in pending:
        if is_in_range(hunk.line, len(hunk.new_lines)):
            offers += _answers([hunk], _WITHOUT_LINES.get(hunk.kind, f" this hunk (line {hunk.line})"))
    for placed in annotations.hunks:
        offers += _for_hunk(file, placed) if is_in_range(placed.line, placed.lines) else ()
    del offers[MAX_HUNKS:]
    # Otherwise a light bulb would follow the cursor through the whole file.
    if is_asked_for:
        offers += _answers(pending, f" all {len(pending)} hunks of this file") if len(pending) > 1 else ()
        offers += [*_merge(file), *_for_file(file, annotations)]
    distinct = {offer.title: offer for offer in offers}
    return [{"title": inert(title), "command": _command(file, offer)} for title, offer in distinct.items()]


def _pending(review: Review) -> list[ReviewHunk]:
    return [hunk for each in review.files for hunk in each.hunks]


def _answers(hunks: list[ReviewHunk], what: str) -> list[_Offer]:
    options: dict[str, object] = {"ids": [hunk.id for hunk in hunks]}
    return [_Offer(f"Keep{what}", "hutch.keep", options), _Offer(f"Reject{what}", "hutch.reject", options)]


def _merge(file: OpenFile) -> Iterator[_Offer]:
    if missed := missed_turn(file.root.workspace, file.path, file.document):
        options = {"turn": missed, "path": file.path}
        yield _Offer(f"Merge turn {missed} into your unsaved text", "hutch.reapply", options)


def _for_file(file: OpenFile, annotations: Annotations) -> Iterator[_Offer]:
    for turn in annotations.turns[:1]:
        yield _preview(file, turn.turn)
        yield _rewind(turn.turn)
        options = {"turn": turn.turn, "path": file.path}
        yield _Offer(f"Revert turn {turn.turn} in this file", "hutch.revert", options)
    if redo := annotations.redo:
        yield _Offer(f"Redo (take back the {redo.operation})", "hutch.redo", {"restore": redo.checkpoint})


def _for_hunk(file: OpenFile, hunk: PlacedHunk) -> Iterator[_Offer]:
    yield _preview(file, hunk.turn)
    options = {"turn": hunk.turn, "path": file.path, "hunk": hunk.hunk}
    yield _Offer(f"Revert this hunk (turn {hunk.turn}, line {hunk.line})", "hutch.revert", options)
    yield _rewind(hunk.turn)


def _preview(file: OpenFile, turn: int) -> _Offer:
    return _Offer(f"Preview turn {turn}", "hutch.diff", {"turn": turn, "path": file.path})


def _rewind(turn: int) -> _Offer:
    return _Offer(f"Rewind to before turn {turn}", "hutch.rewind", {"turn": turn})


def _command(file: OpenFile, offer: _Offer) -> dict[str, object]:
    options = {"workspace": file.workspace, **offer.options}
    argument: dict[str, object]
    if file.root.editor.client.has_plugin:
        command, argument = "hutch.present", {"command": offer.command, "options": options}
    else:
        command, argument = (
            offer.command,
            {**options, "show" if offer.command == "hutch.diff" else "confirm": True},
        )
    return {"title": inert(offer.title), "command": command, "arguments": [argument]}
