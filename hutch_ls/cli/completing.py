"""What the Tab key offers. It only reads, never waits, and offers nothing if anything goes wrong."""

from collections.abc import Callable, Iterable
from contextlib import suppress

import click
from click.shell_completion import CompletionItem

from hutch_ls.cli.here import absolute
from hutch_ls.model.errors import HutchError
from hutch_ls.present.words import brief
from hutch_ls.text.printable import printable
from hutch_ls.workspace import Workspace

_NEWEST = 20
_Offers = Iterable[tuple[str, str]]
"""Each word, and what it stands for."""


def turns(context: click.Context, _: click.Parameter, typed: str) -> list[CompletionItem]:
    return _offer(context, typed, lambda workspace: _turns(workspace, typed))


def turn_then_files(context: click.Context, option: click.Parameter, typed: str) -> list[CompletionItem]:
    found = [] if context.params.get(option.name or "") else turns(context, option, typed)
    return found or [CompletionItem(typed, type="file")]


def checkpoints(context: click.Context, _: click.Parameter, typed: str) -> list[CompletionItem]:
    def find(workspace: Workspace) -> _Offers:
        saved = [(each.name, "saved checkpoint") for each in workspace.list(limit=0).checkpoints]
        return [*_turns(workspace, typed), *saved]

    return _offer(context, typed, find)


def sessions(context: click.Context, _: click.Parameter, typed: str) -> list[CompletionItem]:
    def find(workspace: Workspace) -> _Offers:
        for each in workspace.sessions()[::-1]:
            if each.session.startswith(typed):
                last = workspace.list(all=True, session=each.session, limit=1).turns
                yield each.session, last[0].prompt if last else ""

    return _offer(context, typed, find)


def _turns(workspace: Workspace, typed: str) -> _Offers:
    """The newest first. After `7.` come its actions, and after `2..` the turns that can end the range."""
    first, dots, last = typed.rpartition("..")
    number, dot, _ = last.partition(".")
    if dot:
        actions = workspace.show(number).actions or []
        return [(f"{number}.{each.action}", f"{each.tool} {each.command or ''}") for each in actions]
    if last and not last.isdecimal():
        return []
    found = workspace.list(limit=None if last else _NEWEST).turns[::-1]
    start = int(first) if first.isdecimal() else 0
    return [(f"{first}{dots}{turn.turn}", turn.prompt) for turn in found if turn.turn >= start]


def _offer(context: click.Context, typed: str, find: Callable[[Workspace], _Offers]) -> list[CompletionItem]:
    folder = context.find_root().params.get("folder") or "."
    with suppress(HutchError, OSError), Workspace(absolute(folder)) as workspace:
        return [
            CompletionItem(word, help=printable(brief(about)))
            for word, about in find(workspace)
            if word.startswith(typed) and word.isprintable()
        ]
    return []
