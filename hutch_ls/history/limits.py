"""Limits on what agents and clients send, well above real use."""

from collections.abc import Mapping, Sequence
from typing import Any

from hutch_ls.model.checkpoints import Task
from hutch_ls.model.errors import HutchError
from hutch_ls.settings import Settings

MAX_NAME_CHARACTERS = 512
MAX_PROMPT_CHARACTERS = 1 << 20
MAX_CONVERSATION_CHARACTERS = 64 << 20
MAX_CONVERSATION_VALUES = 2_000_000
MAX_NESTING = 100
MAX_NUMBER_BITS = 4000
MAX_ACTION_PATHS = 10_000
MAX_PATH_CHARACTERS = 4096
MAX_COMMAND_CHARACTERS = 2000
MAX_REPLY_CHARACTERS = 4000
MAX_TASKS = 1000


def check_name(what: str, name: str | None) -> None:
    """For what identifies a session, a tool or a checkpoint."""
    if name is None:
        return
    if not 0 < len(name) <= MAX_NAME_CHARACTERS or any(c == "\0" or "\ud800" <= c <= "\udfff" for c in name):
        hint = f"It must be 1 to {MAX_NAME_CHARACTERS} characters of Unicode text."
        raise HutchError("usage", f"Bad {what}: {name[:60]!r}.", hint)


def check_count(what: str, number: int | None) -> None:
    if number is not None and not 0 <= number < 2**31:
        raise HutchError("usage", f"The {what} is out of range.", "It must be from 0 to 2,147,483,647.")


def check_text(what: str, text: str) -> None:
    if len(text) > MAX_PROMPT_CHARACTERS:
        message = f"The {what} has {len(text):,} characters; the limit is {MAX_PROMPT_CHARACTERS:,}."
        raise HutchError("too-large", message, "Send a shorter one.")


def check_conversation(conversation: Sequence[Any] | None) -> None:
    level: list[Any] = list(conversation or ())
    characters = values = 0
    for _ in range(MAX_NESTING):
        if not level:
            return
        inner: list[Any] = []
        values += len(level)
        for value in level:
            if isinstance(value, str):
                characters += len(value)
            elif isinstance(value, dict):
                inner += (*value, *value.values())
            elif isinstance(value, list | tuple):
                inner += value
            elif isinstance(value, int) and value.bit_length() > MAX_NUMBER_BITS:
                raise HutchError("too-large", "The conversation holds too long a number.", "Send it as text.")
            elif value is not None and not isinstance(value, int | float):
                message = f"The conversation holds a {type(value).__name__}."
                raise HutchError("usage", message, "It must be a list of JSON values.")
            if characters > MAX_CONVERSATION_CHARACTERS or values + len(inner) > MAX_CONVERSATION_VALUES:
                limits = f"{MAX_CONVERSATION_CHARACTERS:,} characters or {MAX_CONVERSATION_VALUES:,} values"
                raise HutchError("too-large", f"The conversation has more than {limits}.", "Leave it out.")
        level = inner
    raise HutchError("too-large", f"The conversation is nested more than {MAX_NESTING} deep.", "Flatten it.")


def detail(settings: Settings, text: str | None, most: int = MAX_COMMAND_CHARACTERS) -> str | None:
    """As much of a command or a reply as is kept."""
    if not text or not settings.commands_and_replies:
        return None
    return text if len(text) <= most else text[: most - 1] + "…"


def checked_tasks(given: Sequence[Mapping[str, Any]]) -> list[Task]:
    tasks = []
    for each in given[:MAX_TASKS]:
        match {"command": None, **each}:
            case {"id": str(id), "kind": "command" | "subagent", "command": str() | None as command}:
                check_name("task id", id)
                tasks.append(Task(id=id, kind=each["kind"], command=command))
            case _:
                raise HutchError("usage", "A running task lacks its `id` or its `kind`.", "Mend its sender.")
    return tasks
