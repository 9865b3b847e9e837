"""Conversations as chains of messages, so that two share all of their common prefix."""

import hashlib
import json
import zlib
from collections.abc import Sequence
from typing import Any

from hutch_ls.store.database import Database, damaged


class Conversations:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, conversation: Sequence[Any] | None) -> int | None:
        if conversation is None:
            return None
        bodies = [json.dumps(message, separators=(",", ":")).encode() for message in conversation]
        digests = [b""]
        for body in bodies:
            digests.append(hashlib.sha256(digests[-1] + body).digest())
        last, shared = 0, len(bodies)
        while shared and not (last := self._find(digests[shared])):
            shared -= 1
        for body, digest in zip(bodies[shared:], digests[shared + 1 :], strict=True):
            sql = "INSERT INTO messages VALUES (NULL, ?, ?, ?)"
            last = self._database.insert(sql, last, digest, zlib.compress(body, 1))
        return last

    def get(self, last: int | None) -> list[Any] | None:
        if last is None:
            return None
        rows = self._database.run(
            "WITH RECURSIVE chain AS (SELECT id, parent, body FROM messages WHERE id = ? UNION ALL"
            " SELECT m.id, m.parent, m.body FROM messages AS m JOIN chain"
            " ON m.id = chain.parent AND m.id < chain.id) SELECT parent, body FROM chain",
            last,
        ).fetchall()
        if last and (not rows or rows[-1][0]):
            raise damaged(self._database.file, "a conversation lacks some of its messages")
        try:
            return [json.loads(zlib.decompress(body)) for _, body in reversed(rows)]
        except (zlib.error, ValueError) as error:
            raise damaged(self._database.file, "a message cannot be unpacked") from error

    def _find(self, digest: bytes) -> int:
        return self._database.value("SELECT id FROM messages WHERE digest = ?", digest) or 0
