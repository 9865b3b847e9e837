"""Draws a plan and its questions at a terminal. All of it goes to standard error."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from hutch_ls.agents.fork import fork
from hutch_ls.cli.opening import end_progress
from hutch_ls.cli.render.hunks import diff_lines
from hutch_ls.cli.render.outcome import fork_lines, plan_lines
from hutch_ls.cli.render.output import Cell, paged, paint, say, table, warn
from hutch_ls.cli.render.phrases import ago, gist
from hutch_ls.model.errors import HutchError
from hutch_ls.model.plans import ForkOffer, Question, Restored, RestoreOptions
from hutch_ls.present.words import some
from hutch_ls.workspace import Workspace

_ABORT = {"abort": "write nothing"}
_DIFF = {"diff": "see what taking it all back would change"}


class Dialogue:
    """Plans, asks and plans again, until the person has seen a plan and wants it."""

    def __init__(
        self, workspace: Workspace, restore: Callable[[RestoreOptions], Restored], options: RestoreOptions
    ) -> None:
        self._workspace = workspace
        self._restore = restore
        self._options: Any = options

    def run(self) -> Restored:
        """The restore's result, or else the plan whose questions the person left."""
        plan = self._first_plan()
        if plan.refusal:
            raise HutchError("agent-running", plan.refusal, "")
        self._options.pop("expect", None)
        while plan.outcome != "stale":
            unanswered = [question for question in plan.questions if question.answer is None]
            if plan.outcome != "nothing" or unanswered:
                say(*plan_lines(plan), "", err=True)
            if unanswered:
                if not self._settle(unanswered):
                    return plan
                say("", err=True)
            else:
                if plan.outcome != "nothing":
                    self._confirm()
                # Even with nothing to write: a redo with no effect still has to leave the stack.
                result = self._restore(self._options | {"expect": plan.plan_id})
                if result.outcome != "stale":
                    return result
                say("", paint(f"{result.summary}.", "warning"), err=True)
            plan = self._plan()
        say(*plan_lines(plan), err=True)
        return plan

    def _first_plan(self) -> Restored:
        try:
            return self._plan()
        except HutchError as error:
            if error.kind != "ambiguous-session":
                raise
            self._options["session"] = self._pick_session(error.choices)
        return self._plan()

    def _plan(self, **extra: object) -> Restored:
        try:
            return self._restore(self._options | extra | {"dry_run": True})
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

    def _settle(self, questions: list[Question]) -> bool:
        """Ask the first question, or all those about files together. False if the person gives up."""
        if questions[0].path is None:
            return self._answer(questions[:1], _choices(questions[:1]))
        if self._options.get("on_conflict") == "abort":
            return False
        about_files = [question for question in questions if question.path]
        each = {"each": "choose file by file"} if len(about_files) > 1 else {}
        return self._answer(about_files, _choices(about_files) | each)

    def _answer(self, questions: list[Question], choices: dict[str, str]) -> bool:
        offered = _ABORT | choices | _DIFF
        if len(questions) == 1:
            say(paint(questions[0].text, "strong"), err=True)
        rows: list[list[Cell]] = [[(f"{word[0]}) {word}", "name"), text] for word, text in offered.items()]
        say(*table((), rows, "  "), err=True)
        while (word := _ask("What now?", list(offered))) == "diff":
            self._show_diff(_taking_all(questions), [each.path for each in questions if each.path])
        if word == "each":
            return all(self._answer([question], _choices([question])) for question in questions)
        if word != "abort":
            self._options = answered(self._options, questions, word)
        return word != "abort"

    def _confirm(self) -> None:
        while (answer := _ask("Go ahead? (yes, no, diff)", ["no", "yes", "diff"])) == "diff":
            self._show_diff({}, [])
        if answer == "no":
            raise HutchError("cancelled", "Cancelled; nothing was written.")

    def _show_diff(self, extra: Any, paths: list[str]) -> None:
        diffs = self._plan(**extra, diffs=True).diffs or []
        files = [file for file in diffs if not paths or file.path in paths]
        say(*paged(["", *diff_lines(files), ""] if files else ["No file would change."]), err=True)


def offer_fork(workspace: Workspace, offer: ForkOffer) -> None:
    """The restore is done, so neither a failure nor Ctrl-C here changes its status."""
    try:
        if _ask(f"{offer.text} (no, yes)", ["no", "yes"]) == "yes":
            say(*fork_lines(fork(workspace, checkpoint=offer.checkpoint)))
            return
    except HutchError as error:
        warn(error.message)
    except (click.Abort, KeyboardInterrupt):
        say("", err=True)
    say(paint(f"`hutch session fork {offer.checkpoint}` does that later.", "faint"), err=True)


def _choices(questions: list[Question]) -> dict[str, str]:
    """Those that apply to all of them, each with what it does."""
    effects: dict[str, list[str]] = {}
    for question in questions:
        for choice in question.choices:
            effects.setdefault(str(choice.value), []).append(choice.effect)
    return {
        word: some(dict.fromkeys(each), 2) for word, each in effects.items() if len(each) == len(questions)
    }


def answered(options: Any, questions: list[Question], word: str) -> Any:
    """Conflicts are answered by path, so that one which appears later is asked about too."""
    option = questions[0].option
    by_path = {question.path: word for question in questions if question.path}
    return {**options, option: {**options.get(option, {}), **by_path} if by_path else word}


def _taking_all(questions: list[Question]) -> Any:
    overwriting = {"on_conflict": "overwrite", "resolutions": {}}
    return (
        overwriting
        if questions[0].path
        else answered(overwriting, questions, str(questions[0].choices[-1].value))
    )


def _ask(question: str, words: list[str]) -> str:
    """One of `words`, by its start. The first is the default."""

    def complete(typed: str) -> str:
        for word in words:
            if word.startswith(typed.strip().lower()):
                return word
        raise click.UsageError(f"Answer one of: {', '.join(words)}.")

    answer: str = click.prompt(question, default=words[0], value_proc=complete, prompt_suffix=" ", err=True)
    return answer
