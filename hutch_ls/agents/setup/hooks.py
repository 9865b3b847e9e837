"""Hutch's entries among the hooks in an agent's JSON settings."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hutch_ls.agents.setup import jsonc
from hutch_ls.agents.setup.command import program_in
from hutch_ls.agents.setup.files import Edit, read
from hutch_ls.agents.setup.jsonc import Place
from hutch_ls.agents.setup.targets import Target
from hutch_ls.model.errors import HutchError

_BOM = "\ufeff"
_LINE_KEYS = ("command", "bash", "powershell")


def add_hooks(target: Target, project: Path | None, program: str) -> Edit:
    """New entries go last and old ones are mended in place, since Codex approves hooks by position."""
    file = target.settings_file(project)
    old = read(file)
    bom, text = _split(old)
    settings = parse_settings(file, old)
    if target.is_flat and "version" not in settings:
        text = jsonc.append(text, (), 1, "version")
    if "hooks" not in settings:
        text = jsonc.append(text, (), {}, "hooks")
    for event in target.events.split():
        wanted = target.hook(event, program, project)
        present = [(place, hook) for place, hook in _own_hooks(settings) if place[1] == event]
        for place, hook in present:
            for key in _differing_lines(hook, wanted):
                text = jsonc.replace(text, (*place, key), wanted[key])
        if present:
            continue
        entry = wanted if target.is_flat else {"hooks": [wanted]}
        if event not in settings.get("hooks", {}):
            text = jsonc.append(text, ("hooks",), [entry], event)
        elif isinstance(settings["hooks"][event], list):
            text = jsonc.append(text, ("hooks", event), entry)
        else:
            raise _refusal(file, f"`hooks.{event}` is not a list")
    return Edit(file, old, bom + text)


def remove_hooks(file: Path) -> Edit:
    old = read(file)
    bom, text = _split(old)
    settings = parse_settings(file, old)
    places = [place for place, _ in _own_hooks(settings)]
    if not places:
        return Edit(file, old, old)
    for place in reversed(places):
        text = jsonc.remove(text, _with_emptied_parents(jsonc.parse(text), place))
    is_empty = "".join(text.split()) in ("{}", '{"version":1}')
    return Edit(file, old, None if is_empty and not file.is_symlink() else bom + text)


def hooked_events(file: Path) -> dict[str, str]:
    """The program that Hutch's entry runs, for each event that has one."""
    return {str(place[1]): _program(hook) for place, hook in _own_hooks(parse_settings(file, read(file)))}


def has_outdated_lines(target: Target, project: Path | None) -> bool:
    file = target.settings_file(project)
    return any(
        _differing_lines(hook, target.hook(str(place[1]), _program(hook), project))
        for place, hook in _own_hooks(parse_settings(file, read(file)))
        if place[1] in target.events.split()
    )


def parse_settings(file: Path, content: str | None) -> dict[str, Any]:
    try:
        settings = jsonc.parse(_split(content)[1])
    except (ValueError, RecursionError) as error:
        raise _refusal(file, f"it is not valid JSON ({error})") from None
    if not isinstance(settings, dict):
        raise _refusal(file, "it is not a JSON object")
    if not isinstance(settings.get("hooks", {}), dict):
        raise _refusal(file, "`hooks` is not an object")
    return settings


def _differing_lines(hook: dict[str, Any], wanted: dict[str, object]) -> list[str]:
    return [key for key in _LINE_KEYS if key in hook and key in wanted and hook[key] != wanted[key]]


def _refusal(file: Path, reason: str) -> HutchError:
    return HutchError(
        "bad-config", f"Cannot use {file}: {reason}.", "Mend the file; Hutch has not changed it."
    )


def _split(content: str | None) -> tuple[str, str]:
    text = (content or "").removeprefix(_BOM)
    return _BOM if (content or "").startswith(_BOM) else "", text if text.strip() else "{}\n"


def _own_hooks(settings: dict[str, Any]) -> Iterator[tuple[Place, dict[str, Any]]]:
    for event, entries in settings.get("hooks", {}).items():
        for index, entry in _objects(entries):
            if _program(entry):
                yield ("hooks", event, index), entry
                continue
            for inner, hook in _objects(entry.get("hooks")):
                if _program(hook):
                    yield ("hooks", event, index, "hooks", inner), hook


def _objects(values: object) -> list[tuple[int, dict[str, Any]]]:
    return [(i, v) for i, v in enumerate(values) if isinstance(v, dict)] if isinstance(values, list) else []


def _program(hook: dict[str, Any]) -> str:
    return next(filter(None, (program_in(hook.get(key)) for key in _LINE_KEYS)), "")


def _with_emptied_parents(settings: dict[str, Any], place: Place) -> Place:
    """The outermost group, event or `hooks` that holds nothing but this entry."""
    while len(place) > 1:
        parent: Any = settings
        for name in place[:-1]:
            parent = parent[name]
        is_group = len(place) == 4
        if len(parent) > 1 and not is_group:
            break
        place = place[:-1]
    return place
