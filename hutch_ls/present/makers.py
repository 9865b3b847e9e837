"""Who made a change, in answers about history."""

from hutch_ls.model.past import Maker, Match

_NAMES = {"person": "you", "git": "git", "restore": "a restore", "agent": "an expired turn"}


def story(match: Match) -> str:
    """Such as `added by turn 3, removed by you`."""
    start = f"added by {_name(match.added_by, match.added)}" if match.added_by else "there at first"
    if match.present:
        return f"{start}, still there"
    return (
        f"{start}, removed by {_name(match.removed_by, match.removed)}"
        if match.removed_by
        else f"{start}, gone"
    )


def _name(maker: Maker, turn: int | None) -> str:
    return f"turn {turn}" if turn else _NAMES[maker]
