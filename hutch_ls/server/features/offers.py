"""What can be done from a file, as code lenses and as code actions."""

from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types

from hutch_ls.model.diffs import Annotations, PlacedHunk
from hutch_ls.server.editor.client import inert
from hutch_ls.server.editor.missed import missed_turn
from hutch_ls.server.features import phrases
from hutch_ls.server.features.views import OpenFile

MAX_HUNKS = 200


class _Offer(NamedTuple):
    lens_title: str
    action_title: str
    command: str
    options: dict[str, object]


def code_lenses(file: OpenFile, _: types.CodeLensParams) -> list[dict[str, object]]:
    if not file.root.workspace.settings.code_lens:
        return []
    annotations = file.root.workspace.annotate(file.path, file.text)
    placed = [(0, offer) for offer in _for_file(file, annotations)]
    last_line = file.text.count("\n")
    for hunk in annotations.hunks[:MAX_HUNKS]:
        placed += [(min(hunk.line - 1, last_line), offer) for offer in _for_hunk(file, hunk)]
    lenses = _distinct(placed)
    # Most hunks offer the same preview and the same rewind.
    offers = {offer[:2]: offer for _, offer in lenses}
    commands = {titles: _command(file, offer, offer.lens_title) for titles, offer in offers.items()}
    # As plain data: turning hundreds of lsprotocol objects into JSON takes longer than all the rest.
    return [
        {
            "range": {"start": (at := {"line": line, "character": 0}), "end": at},
            "command": commands[offer[:2]],
        }
        for line, offer in lenses
    ]


def code_actions(file: OpenFile, params: types.CodeActionParams) -> list[dict[str, object]]:
    # An editor that asks for one kind, as on save, may run what it gets.
    if params.context.only:
        return []
    annotations = file.root.workspace.annotate(file.path, file.text)
    first, last = params.range.start.line + 1, params.range.end.line + 1
    final = file.text.count("\n") + (not file.text.endswith("\n"))
    offers = [
        offer
        for hunk in annotations.hunks
        if min(hunk.line, final) <= last and first < hunk.line + max(hunk.lines, 1)
        for offer in _for_hunk(file, hunk)
    ]
    # Otherwise a light bulb would follow the cursor through the whole file.
    if params.context.trigger_kind != types.CodeActionTriggerKind.Automatic:
        offers += _for_file(file, annotations)
    return [
        {"title": inert(offer.action_title), "command": _command(file, offer, offer.action_title)}
        for _, offer in _distinct([(0, offer) for offer in offers[:MAX_HUNKS]])
    ]


def _for_file(file: OpenFile, annotations: Annotations) -> Iterator[_Offer]:
    if missed := missed_turn(file.root.workspace, file.path, file.document):
        title = f"Merge turn {missed} into your unsaved text"
        yield _Offer(title, title, "hutch.reapply", {"turn": missed, "path": file.path})
    for turn in annotations.turns[:1]:
        yield _preview(file, turn.turn)._replace(lens_title=phrases.headline(turn))
        yield _rewind(turn.turn)
        title = f"Revert turn {turn.turn} in this file"
        yield _Offer("Revert this file", title, "hutch.revert", {"turn": turn.turn, "path": file.path})
    if redo := annotations.redo:
        session: dict[str, object] = {"session": redo.session} if redo.session else {}
        yield _Offer("Redo", f"Redo (take back the {redo.operation})", "hutch.redo", session)


def _for_hunk(file: OpenFile, hunk: PlacedHunk) -> Iterator[_Offer]:
    yield _preview(file, hunk.turn)
    options = {"turn": hunk.turn, "path": file.path, "hunk": hunk.hunk}
    yield _Offer(
        "Revert this hunk", f"Revert this hunk (turn {hunk.turn}, line {hunk.line})", "hutch.revert", options
    )
    yield _rewind(hunk.turn)


def _preview(file: OpenFile, turn: int) -> _Offer:
    title = f"Preview turn {turn}"
    return _Offer(title, title, "hutch.diff", {"turn": turn, "path": file.path})


def _rewind(turn: int) -> _Offer:
    title = f"Rewind to before turn {turn}"
    return _Offer(title, title, "hutch.rewind", {"turn": turn})


def _distinct(placed: list[tuple[int, _Offer]]) -> list[tuple[int, _Offer]]:
    found: dict[tuple[int, str], tuple[int, _Offer]] = {}
    for line, offer in placed:
        found.setdefault((line, offer.action_title), (line, offer))
    return list(found.values())


def _command(file: OpenFile, offer: _Offer, title: str) -> dict[str, object]:
    options = {"workspace": file.workspace, **offer.options}
    argument: dict[str, object]
    if file.root.editor.client.has_plugin:
        command, argument = "hutch.present", {"command": offer.command, "options": options}
    else:
        command, argument = (
            offer.command,
            {**options, "show" if offer.command == "hutch.diff" else "confirm": True},
        )
    return {"title": inert(title), "command": command, "arguments": [argument]}
