"""When each editor, and each agent (as `agent-NAME`), was last heard from, on any workspace."""

import os

from hutch_ls import places


def note_contact(name: str) -> None:
    """Never raises."""
    file = os.path.join(_folder(), "".join(c if c.isalnum() else "-" for c in name.lower()[:60]))
    try:
        places.make_private_folder(_folder())
        os.close(os.open(file, os.O_CREAT | os.O_WRONLY, 0o600))
        os.utime(file)
    except OSError:
        return


def last_contacts() -> dict[str, float]:
    """By name, in lower case and with `-` for all but letters and digits."""
    try:
        return {entry.name: entry.stat().st_mtime for entry in os.scandir(_folder())}
    except OSError:
        return {}


def _folder() -> str:
    return os.path.join(places.data_folder(), "heard")
