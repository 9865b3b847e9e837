"""Codex forks a thread through its app server."""

from hutch_ls.agents.codex_server import Ask, codex_server
from hutch_ls.model.errors import HutchError
from hutch_ls.model.plans import Cut


def fork(cut: Cut, folder: str) -> str | None:
    # With its hooks on, the server would report the fork as a session that ended.
    with codex_server(folder, "-c", "features.hooks=false", home=cut.anchor.get("home")) as ask:
        turns = _turn_ids(ask, cut.session)
        if cut.anchor["turn"] not in turns:
            raise HutchError("fork-failed", "that turn is no longer in its transcript")
        kept = turns[: turns.index(cut.anchor["turn"]) + cut.at_end]
        if kept == turns:
            return cut.session
        if not kept:
            return None
        forked = ask("thread/fork", {"threadId": cut.session, "lastTurnId": kept[-1], "excludeTurns": True})
        return str(forked["thread"]["id"])


def _turn_ids(ask: Ask, thread: str) -> list[str]:
    turns: list[str] = []
    wanted = {"threadId": thread, "sortDirection": "asc", "limit": 100}
    while True:
        page = ask("thread/turns/list", wanted)
        turns += [turn["id"] for turn in page["data"]]
        if not page.get("nextCursor"):
            return turns
        wanted["cursor"] = page["nextCursor"]
