"""The changes to a file that two texts side by side do not show."""

from hutch_ls.text.encoding import decode, encoding_name


def unseen_changes(modes: tuple[str | None, str | None], texts: tuple[bytes, bytes] | None) -> str | None:
    """Such as `mode 100644 → 100755, line ends LF → CRLF`."""
    pairs = {"mode": modes}
    if texts:
        old, new = texts
        pairs["line ends"] = _line_ends(old), _line_ends(new)
        pairs["encoding"] = encoding_name(old), encoding_name(new)
    changed = [f"{what} {was} → {now}" for what, (was, now) in pairs.items() if was and now and was != now]
    return ", ".join(changed) or None


def _line_ends(data: bytes) -> str | None:
    text = decode(data) or ""
    total, crlf = text.count("\n"), text.count("\r\n")
    return None if not total else "CRLF" if crlf == total else "mixed" if crlf else "LF"
