"""docs/protocol.md and the server must not drift apart."""

import re
from pathlib import Path

from hutch_ls import server
from hutch_ls.history import limits
from hutch_ls.link import wire
from hutch_ls.model import checkpoints, diffs, plans, stores, turns
from hutch_ls.server.features import commands, offers, turn_events, views
from hutch_ls.server.rpc.params import ROUTING, synopsis
from scripts import generate_types
from tests.server.test_views import actions

PAGE = (Path(__file__).parents[2] / "docs/protocol.md").read_text(encoding="utf-8")
SOURCE = "".join(file.read_text(encoding="utf-8") for file in Path(server.__file__).parent.rglob("*.py"))


def table(heading):
    """The first two columns of the first table under a heading, as `{name: the words in backticks}`."""
    section = PAGE.split(f"# {heading}\n")[1].split("\n#")[0]
    rows = re.findall(r"^\| `([^`]+)` \|([^|]*)\|", section.replace("restore options", "`…`"), re.MULTILINE)
    return {name: set(re.findall("`([^`]+)`", cell)) for name, cell in rows}


def own_options(operation, *shared):
    return set(synopsis(operation.options).split()) - {f"{name}?" for name in shared}


def test_events():
    assert table("Events") == {name: own_options(each, *ROUTING) for name, each in turn_events.EVENTS.items()}


def test_commands(plain):
    restore_options = table("Restore options").keys()
    assert own_options(commands.COMMANDS["hutch.undo"], *ROUTING) == {f"{name}?" for name in restore_options}
    assert table("Commands") == {
        name: own_options(each, *ROUTING, *restore_options) | {"…"}
        if commands.is_restore(each)
        else own_options(each, *ROUTING, "confirm")
        for name, each in commands.COMMANDS.items()
    }
    assert list(table("Commands")) == plain.capabilities["executeCommandProvider"]["commands"]


def test_requests_from_a_plugin():
    assert table("Requests from a plugin") == {
        name: own_options(each) for name, each in views.REQUESTS.items()
    }


def test_every_name_in_one_is_in_the_other():
    name = r"hutch[/.][a-z][A-Za-z]+"
    declared = commands.COMMANDS.keys() | turn_events.EVENTS.keys()
    assert declared | set(re.findall(f'"({name})"', SOURCE)) == set(re.findall(f"`({name})`", PAGE))


def test_what_the_server_sends(plugin, root, turn):
    turn(plugin, {"a": "agent\n"})
    lenses = [*plugin.lenses(root / "a").values(), *actions(plugin, root / "a", 0).values()]
    plugin.command("undo")
    lenses += actions(plugin, root / "a", 0).values()
    for method, names in table("Requests to a plugin").items():
        assert plugin.wait_for(method).keys() == names
    (update,) = plugin.wait_for("hutch/updateBuffers")["updates"]
    assert f"`{{{', '.join(update)}}}`" in PAGE
    (root / "b").write_text("one\ntwo\n")
    plugin.open(root / "b")
    plugin.type(root / "b", "one\ntwo\nmine\n")
    turn(plugin, {"b": "agent\ntwo\n"})
    for method in table("Notifications from the server"):
        assert "workspace" in plugin.wait_for(method)
    offered = {}
    for (argument,) in (lens["arguments"] for lens in lenses):
        offered.setdefault(argument["command"], set()).update(argument["options"].keys() - {"workspace"})
    documented = table("Lenses and code actions")
    del documented["command"]
    assert offered == {command: {name.rstrip("?") for name in names} for command, names in documented.items()}


def test_records_and_limits():
    records = {name for module in (checkpoints, diffs, plans, stores, turns) for name in vars(module)}
    records |= {record.name for record in generate_types.records()}
    assert [name for name in re.findall(r"`([A-Z][a-z]\w+)`", PAGE) if name not in records] == []
    assert (
        f"{wire.MAX_BYTES >> 20} MiB, {wire.MAX_DEPTH} levels of nesting, {wire.MAX_VALUES:,} values" in PAGE
    )
    size, values = limits.MAX_CONVERSATION_CHARACTERS >> 20, limits.MAX_CONVERSATION_VALUES
    assert f"| {size} Mi characters, {limits.MAX_NESTING} levels, {values:,} values |" in PAGE
    assert f"| A prompt | {limits.MAX_PROMPT_CHARACTERS >> 20} Mi characters |" in PAGE
    assert f"in one file | {offers.MAX_HUNKS} |" in PAGE
