"""Contents by SHA-256, compressed with zstd.

A new version is stored as a difference from an earlier one. Small edits share one base. A large edit adds
a link to the chain of bases, which is kept short so that reading stays quick.
Large contents are lists of pieces, each a content of its own, so memory stays bounded.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

import zstandard

from hutch_ls.model.errors import HutchError
from hutch_ls.store.database import Database, damaged

_LEVEL = 1
_MIN_DELTA_BYTES = 4096  # Below this, reading the old version costs more than the bytes are worth.
_DIGEST_BYTES = 32
_MAX_CHAIN = 16


def digest_of(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


class _Link(NamedTuple):
    digest: bytes
    size: int
    """As stored."""


class Parcel:
    """Contents on their way into the store. It uses no database, so any one thread can fill and seal it."""

    def __init__(self) -> None:
        self._raw: dict[bytes, bytes] = {}
        self.rows: list[tuple[bytes, bool, bytes]] = []

    def put(self, data: bytes) -> bytes:
        """`data` is not empty."""
        self._raw[digest := digest_of(data)] = data
        return digest

    def put_pieces(self, pieces: Iterable[bytes]) -> bytes:
        digest, listed = _put_each(pieces, self._put_compressed)
        self.rows.append((digest, True, listed))
        return digest

    def seal(self) -> None:
        """Compresses what was put whole, releasing the interpreter's lock just once where zstd can."""
        datas = list(self._raw.values())
        if len(datas) > 1 and "multi_compress_to_buffer" in zstandard.backend_features:
            together = zstandard.ZstdCompressor(level=_LEVEL).multi_compress_to_buffer([*datas])
            frames = [together[index].tobytes() for index in range(len(datas))]
        else:
            frames = [_compress(data) for data in datas]
        self.rows += [(digest, False, frame) for digest, frame in zip(self._raw, frames, strict=True)]
        self._raw.clear()

    def _put_compressed(self, data: bytes) -> bytes:
        self.rows.append((digest := digest_of(data), False, _compress(data)))
        return digest


class Contents:
    def __init__(self, database: Database) -> None:
        self._database = database

    def has(self, digest: bytes) -> bool:
        return self._database.value("SELECT 1 FROM contents WHERE digest = ?", digest) is not None

    def put(self, data: bytes, similar: bytes | None = None) -> bytes:
        """`similar` is the digest of an earlier version."""
        digest = digest_of(data)
        if not self.has(digest):
            base, packed = self._as_delta(data, similar) or (None, _compress(data))
            self._insert(digest, base, False, packed)
        return digest

    def put_parcel(self, sealed: Parcel) -> None:
        self._database.insert_many("INSERT OR IGNORE INTO contents (digest, pieced, data)", sealed.rows)

    def put_pieces(self, pieces: Iterable[bytes], similar: bytes | None = None) -> bytes:
        earlier = iter(self._piece_digests(similar) if similar and self.has(similar) else ())
        digest, listed = _put_each(pieces, lambda piece: self.put(piece, next(earlier, None)))
        if not self.has(digest):
            self._insert(digest, None, True, listed)
        return digest

    def get(self, digest: bytes) -> bytes:
        return b"".join(self.pieces(digest))

    def pieces(self, digest: bytes) -> Iterator[bytes]:
        """Each is checked against its hash; damage raises."""
        digests = self._piece_digests(digest)
        whole = hashlib.sha256()
        for piece in digests:
            data = self._unpack(piece)
            whole.update(data)
            if len(digests) == 1 and whole.digest() != digest:
                break
            yield data
        if whole.digest() != digest:
            raise damaged(self._database.file, f"content {digest.hex()[:12]} does not match its hash")

    def verify(self, digest: bytes) -> None:
        for _ in self.pieces(digest):
            pass

    def _piece_digests(self, digest: bytes) -> list[bytes]:
        listed = self._database.value("SELECT data FROM contents WHERE digest = ? AND pieced", digest)
        return [digest] if listed is None else split_digests(listed)

    def _unpack(self, digest: bytes) -> bytes:
        data = None
        for link in reversed(self._chain(digest)):
            packed = self._database.value("SELECT data FROM contents WHERE digest = ?", link.digest)
            try:
                dictionary = None if data is None else _dictionary(data)
                data = zstandard.ZstdDecompressor(dictionary).decompressobj().decompress(packed)
            except (zstandard.ZstdError, TypeError) as error:
                detail = f"content {digest.hex()[:12]} cannot be unpacked"
                raise damaged(self._database.file, detail) from error
        return data or b""

    def _chain(self, digest: bytes) -> list[_Link]:
        """From a content down to the whole one that it rests on."""
        sql = "SELECT base, length(data) FROM contents WHERE digest = ? AND NOT pieced"
        chain: list[_Link] = []
        while len(chain) < _MAX_CHAIN and (row := self._database.row(sql, digest)):
            chain.append(_Link(digest, row[1]))
            if (digest := row[0]) is None:
                return chain
        raise damaged(self._database.file, f"content {digest.hex()[:12]} is missing")

    def _as_delta(self, data: bytes, similar: bytes | None) -> tuple[bytes, bytes] | None:
        if similar is None or len(data) < _MIN_DELTA_BYTES:
            return None
        # Damage to an old version must not cost the new one.
        with suppress(HutchError):
            near, *below = chain = self._chain(similar)
            whole = chain[-1].size

            # Deltas from one base grow as edits pile up. Leaving it at about this size makes the total least.
            def is_small(size: int) -> bool:
                return size**2 < 64 * whole

            if below and is_small(near.size) and is_small(len(delta := self._delta(data, below[0].digest))):
                return below[0].digest, delta
            if len(chain) < _MAX_CHAIN and len(delta := self._delta(data, similar)) < whole / 2:
                return similar, delta
        return None

    def _delta(self, data: bytes, base: bytes) -> bytes:
        old = self.get(base)
        # The tables must be large enough to find a match anywhere in the old version.
        bits = (len(old) + len(data)).bit_length()
        parameters = zstandard.ZstdCompressionParameters(
            window_log=max(bits, 10),
            hash_log=max(bits - 4, 10),
            chain_log=10,
            search_log=1,
            min_match=7,
            strategy=zstandard.STRATEGY_DFAST,
        )
        return zstandard.ZstdCompressor(dict_data=_dictionary(old), compression_params=parameters).compress(
            data
        )

    def _insert(self, digest: bytes, base: bytes | None, pieced: bool, data: bytes) -> None:
        sql = "INSERT INTO contents (digest, base, pieced, data) VALUES (?, ?, ?, ?)"
        self._database.run(sql, digest, base, pieced, data)


def _put_each(pieces: Iterable[bytes], put: Callable[[bytes], bytes]) -> tuple[bytes, bytes]:
    """The digest of the whole, and the list of its pieces that `split_digests` reads."""
    whole = hashlib.sha256()
    digests = []
    for piece in pieces:
        whole.update(piece)
        digests.append(put(piece))
    return whole.digest(), b"".join(digests)


def split_digests(listed: bytes) -> list[bytes]:
    return [listed[at : at + _DIGEST_BYTES] for at in range(0, len(listed), _DIGEST_BYTES)]


def _compress(data: bytes) -> bytes:
    return zstandard.ZstdCompressor(level=_LEVEL).compress(data)


def _dictionary(data: bytes) -> zstandard.ZstdCompressionDict:
    return zstandard.ZstdCompressionDict(data, zstandard.DICT_TYPE_RAWCONTENT)
