"""The options that all restores share, checked once on entry."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from hutch_ls.history.context import Context
from hutch_ls.history.limits import check_conversation
from hutch_ls.model.checkpoints import Scope
from hutch_ls.model.entries import is_within
from hutch_ls.model.errors import HutchError
from hutch_ls.model.plans import RestoreOptions

_T = TypeVar("_T")
_SCOPES: dict[str, Scope] = {
    "code": "code",
    "files": "code",
    "conversation": "conversation",
    "chat": "conversation",
    "both": "both",
    "full": "both",
}
_POLICIES = {name: name for name in ("abort", "skip", "markers", "words", "overwrite")}


@dataclass
class Options:
    dry_run: bool
    scope: Scope
    paths: tuple[str, ...]
    exclude: tuple[str, ...]
    hunks: tuple[int, ...]
    on_conflict: str
    resolutions: Mapping[str, str]
    uncertain: str | None
    session: str | None
    conversation: Sequence[Any] | None
    diffs: bool
    expect: str | None
    data: str | None
    all_sessions: bool
    past: str | None

    @staticmethod
    def parse(context: Context, given: RestoreOptions) -> "Options":
        if unknown := given.keys() - RestoreOptions.__optional_keys__:
            raise TypeError(f"unknown restore options: {', '.join(sorted(unknown))}")
        uncertain, data = given.get("uncertain"), given.get("data")
        check_conversation(given.get("conversation"))
        return Options(
            dry_run=given.get("dry_run", False),
            scope=_choose("scope", given.get("scope", "both"), _SCOPES),
            paths=context.relative_paths(given.get("paths", ())),
            exclude=context.relative_paths(given.get("exclude", ())),
            hunks=tuple(given.get("hunks", ())),
            on_conflict=_choose("conflict choice", given.get("on_conflict", "abort"), _POLICIES),
            resolutions={
                context.relative(path): _choose("conflict choice", policy, _POLICIES)
                for path, policy in given.get("resolutions", {}).items()
            },
            uncertain=uncertain and _choose("uncertain choice", uncertain, {"undo": "undo", "keep": "keep"}),
            session=given.get("session"),
            conversation=given.get("conversation"),
            diffs=given.get("diffs", False),
            expect=given.get("expect"),
            data=_choose("data choice", data, {"restore": "restore", "keep": "keep"}) if data else None,
            all_sessions=given.get("all_sessions", False),
            past=(past := given.get("past"))
            and _choose("choice", past, {"stop": "stop", "rewind": "rewind"}),
        )

    @property
    def with_files(self) -> bool:
        return self.scope != "conversation"

    @property
    def with_conversation(self) -> bool:
        """Taking back only some files leaves the conversation alone."""
        return self.scope == "conversation" or (self.scope == "both" and not self.paths)

    @property
    def is_whole(self) -> bool:
        return self.scope == "both" and not self.paths and not self.exclude

    @property
    def chosen(self) -> dict[str, Any]:
        return {"paths": self.paths, "hunks": self.hunks, "exclude": self.exclude}

    def covers(self, path: str) -> bool:
        return not self.paths or any(is_within(path, chosen) for chosen in self.paths)

    def policy(self, path: str) -> str:
        return self.resolutions.get(path, self.on_conflict)


def _choose(what: str, given: str, known: Mapping[str, _T]) -> _T:
    if given.lower() not in known:
        raise HutchError("usage", f"Unknown {what} {given!r:.80}.", f"Use one of: {', '.join(known)}.")
    return known[given.lower()]
