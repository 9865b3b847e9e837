"""Checkpoints made by hand."""

import time

from hutch_ls.history import refs
from hutch_ls.history.capture.snapshots import capture
from hutch_ls.history.context import Context
from hutch_ls.history.turns.catch_up import writing
from hutch_ls.model.as_json import moment
from hutch_ls.model.checkpoints import Checkpoint
from hutch_ls.model.errors import HutchError
from hutch_ls.store.tables.restores import NamedRow


def init(context: Context) -> None:
    _require_enabled(context)
    with writing(context, creating=True):
        pass


def save(context: Context, name: str) -> Checkpoint:
    name = name.strip() or name
    refs.check_checkpoint_name(name)
    _require_enabled(context)
    with writing(context, creating=True) as work:
        if any(named.name.strip() == name for named in work.store.restores.named()):
            message = f"There is already a checkpoint named {name}."
            raise HutchError(
                "name-taken", message, "Choose another name, or `hutch forget` the old one first."
            )
        named = NamedRow(name, capture(work), time.time())
        work.store.restores.put_name(named)
        return Checkpoint(name, moment(named.time))


def forget(context: Context, name: str) -> Checkpoint:
    with writing(context) as work:
        named = refs.find_named(work.store, name)
        work.store.restores.remove_name(named.name)
        return Checkpoint(named.name, moment(named.time))


def _require_enabled(context: Context) -> None:
    if not context.settings().enabled:
        raise HutchError("disabled", f"Hutch is turned off for {context.root}.", "Set `enabled = true`.")
