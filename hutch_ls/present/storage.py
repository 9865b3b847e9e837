"""What is said about where history is kept."""

from hutch_ls import places


def on_network(kind: str) -> tuple[str, str]:
    """The danger, and how to mend it."""
    return (
        f"History is kept in {places.data_folder()}, on a network file system ({kind})."
        " SQLite is not safe there, so it can be damaged.",
        "Move that folder to a local disk, and set HUTCH_HOME to its new place.",
    )
