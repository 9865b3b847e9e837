"""Gemini CLI only appends to a transcript, so a fork is a copy of its start under a new session id."""

import json
import os
import tempfile
import uuid
from datetime import UTC, datetime
from typing import Any

from hutch_ls.model.as_json import to_json
from hutch_ls.model.errors import HutchError
from hutch_ls.model.plans import Cut


def fork(cut: Cut, folder: str) -> str | None:
    transcript, start = cut.anchor["transcript"], cut.anchor["start"]
    if not os.path.isfile(transcript):
        raise HutchError("fork-failed", "its transcript is gone")
    with open(transcript, "rb") as stream:
        before, after = stream.read(start), stream.read()
    if len(before) < start or (before and not before.endswith(b"\n")):
        raise HutchError("fork-failed", "its transcript has been rewritten since that turn")
    records = _records(before)
    if cut.at_end:
        later = _records(after)
        prompts = [index for index, record in enumerate(later) if _is_prompt(record)]
        ended = len(_records(after[: cut.anchor.get("end", start) - start]))
        following = [index for index in prompts[1:] if index >= ended]
        if not following:
            return cut.session
        records += later[: following[0]]
    if not any(record.get("type") == "gemini" for record in records):
        return None
    return _write_session(os.path.dirname(transcript), records)


def _records(data: bytes) -> list[dict[str, Any]]:
    """A last line that is still being written is left out."""
    return [json.loads(line) for line in data.split(b"\n")[:-1] if line.strip()]


def _is_prompt(record: dict[str, Any]) -> bool:
    """Tool results are the user's messages too."""
    parts = record.get("content", [])
    is_result = any(isinstance(part, dict) and "functionResponse" in part for part in parts)
    return record.get("type") == "user" and not is_result


def _write_session(chats: str, records: list[dict[str, Any]]) -> str:
    session, now = str(uuid.uuid4()), datetime.now(UTC)
    for record in records:
        fields = record.get("$set", record)
        if "sessionId" in fields:
            fields["sessionId"] = session
    records[0]["startTime"] = to_json(now)
    records.append({"$set": {"lastUpdated": to_json(now)}})
    with tempfile.TemporaryDirectory(dir=chats) as scratch:
        name = f"session-{now:%Y-%m-%dT%H-%M}-{session[:8]}.jsonl"
        with open(os.path.join(scratch, name), "x", encoding="utf-8", newline="\n") as stream:
            os.chmod(stream.name, 0o600)
            stream.writelines(json.dumps(record, separators=(",", ":")) + "\n" for record in records)
        os.rename(stream.name, os.path.join(chats, name))
    return session
