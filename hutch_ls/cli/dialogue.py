"""The dialogue at a terminal before a restore. All of it goes to standard error."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import click

from hutch_ls.cli.opening import end_progress
from hutch_ls.cli.render.hunks import diff_lines
from hutch_ls.cli.render.outcome import plan_lines
from hutch_ls.cli.render.output import Cell, paged, paint, say, table
from hutch_ls.cli.render.phrases import ago, gist
from hutch_ls.model.errors import HutchError
from hutch_ls.model.plans import Restored, RestoreOptions
from hutch_ls.workspace import Workspace

_CONFLICT_CHOICES = {
    "abort": "write nothing",
    "skip": "leave the conflicting files as they are",
    "markers": "write both sides, between conflict markers",
    "overwrite": "take the old side of the conflicting lines; redo brings yours back",
}
_UNCERTAIN_CHOICES = {
    "abort": "write nothing",
    "keep": "leave the uncertain changes as they are",
    "undo": "take them back too",
}


class Preview:
    """Plans, asks and plans again, until `options` describe a restore that the person has seen and wants."""

    def __init__(
        self, workspace: Workspace, restore: Callable[[RestoreOptions], Restored], options: RestoreOptions
    ) -> None:
        self._workspace = workspace
        self._restore = restore
        self._options = options

    def run(self) -> Restored:
        """The restore's result, or else the plan whose conflicts the person left."""
        plan = self._first_plan()
        while plan.outcome != "nothing":
            say(*plan_lines(plan), "", err=True)
            if plan.outcome == "conflict":
                if not self._settle(plan):
                    return plan
                say("", err=True)
                plan = self._plan()
                continue
            self._confirm()
            # The question may have stood for an hour, and `undo` may by now mean another turn.
            agreed, plan = plan, self._plan()
            if _effect(plan) == _effect(agreed):
                break
            say("", paint("The workspace has changed since that preview.", "warning"), err=True)
        # Even with nothing to write: a redo with no effect still has to leave the stack.
        return self._restore(self._options)

    def _first_plan(self) -> Restored:
        try:
            return self._plan()
        except HutchError as error:
            if error.kind != "ambiguous-session":
                raise
            self._options["session"] = self._pick_session(error.choices)
        return self._plan()

    def _plan(self, extra: RestoreOptions | None = None) -> Restored:
        try:
            return self._restore({**self._options, **(extra or {}), "dry_run": True})
        finally:
            end_progress()

    def _pick_session(self, sessions: Sequence[str]) -> str:
        rows: list[list[Cell]] = []
        for number, session in enumerate(sessions, 1):
            row: list[Cell] = [(str(number), "name"), session, "", "", ""]
            for turn in self._workspace.list(all=True, session=session, limit=1).turns:
                row[2:] = [turn.agent or "", (ago(turn.started_at), "faint"), gist(turn.prompt)]
            rows.append(row)
        headings = ("", "session", "agent", "when", "last prompt")
        say("Several sessions were at work lately.", *table(headings, rows, "  "), err=True)
        chosen: int = click.prompt(
            "Which one?", type=click.IntRange(1, len(sessions)), prompt_suffix=" ", err=True
        )
        return sessions[chosen - 1]

    def _settle(self, plan: Restored) -> bool:
        """Ask about the uncertain changes, or else the conflicts. False if the person gives up."""
        if plan.uncertain and not self._options.get("uncertain"):
            answer = self._choose(_UNCERTAIN_CHOICES, {"uncertain": "undo"})
            self._options["uncertain"] = answer
            return answer != "abort"
        if self._options.get("on_conflict") == "abort":
            return False
        paths = list(dict.fromkeys(conflict.path for conflict in plan.conflicts))
        each = {"each": "choose file by file"} if len(paths) > 1 else {}
        answer = self._choose({**_CONFLICT_CHOICES, **each}, {})
        answers = {}
        for path in paths:
            if answer == "each":
                say(paint(path, "strong"), err=True)
            answers[path] = self._choose(_CONFLICT_CHOICES, {}, path) if answer == "each" else answer
            if answers[path] == "abort":
                return False
        # By path, so that a conflict which appears later is asked about too.
        self._options["resolutions"] = {**self._options.get("resolutions", {}), **answers}
        return True

    def _choose(self, choices: dict[str, str], at_stake: RestoreOptions, path: str | None = None) -> str:
        choices = {**choices, "diff": "see what taking it all back would change"}
        say(
            *table((), [[(f"{word[0]}) {word}", "name"), text] for word, text in choices.items()], "  "),
            err=True,
        )
        while (answer := _ask("What now?", list(choices))) == "diff":
            self._show_diff({**at_stake, "on_conflict": "overwrite", "resolutions": {}}, path)
        return answer

    def _confirm(self) -> None:
        while (answer := _ask("Go ahead? (yes, no, diff)", ["no", "yes", "diff"])) == "diff":
            self._show_diff({})
        if answer == "no":
            raise HutchError("cancelled", "Cancelled; nothing was written.")

    def _show_diff(self, extra: RestoreOptions, path: str | None = None) -> None:
        files = [
            file for file in self._plan({**extra, "diffs": True}).diffs or () if path in (None, file.path)
        ]
        say(*paged(["", *diff_lines(files), ""] if files else ["No file would change."]), err=True)


def _effect(plan: Restored) -> Restored:
    return replace(plan, warnings=[])


def _ask(question: str, words: list[str]) -> str:
    """One of `words`, by its start. The first is the default."""

    def complete(typed: str) -> str:
        for word in words:
            if word.startswith(typed.strip().lower()):
                return word
        raise click.UsageError(f"Answer one of: {', '.join(words)}.")

    answer: str = click.prompt(question, default=words[0], value_proc=complete, prompt_suffix=" ", err=True)
    return answer
