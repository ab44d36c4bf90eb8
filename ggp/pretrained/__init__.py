"""The nets that come with ggp."""

import contextlib
from pathlib import Path

from engines.storage import StorageError
from gdl.errors import GGPError
from gdl.rulesheet import Rulesheet
from nets.checkpoint import Checkpoint

FOLDER = Path(__file__).parent


def pretrained_checkpoints() -> list[Checkpoint]:
    """A damaged file is left out, so that it does not take the other games' nets with it."""
    found = []
    for path in sorted(FOLDER.glob("*.safetensors")):
        with contextlib.suppress(StorageError):
            found.append(Checkpoint.read(path))
    return found


def find_pretrained(rules: Rulesheet) -> Checkpoint:
    """By the identity of the rules: a copy of a bundled game has its net, and an edited game of that name has none."""
    shipped = pretrained_checkpoints()
    for checkpoint in shipped:
        if checkpoint.game["identity"] == rules.identity:
            return checkpoint
    labels = [checkpoint.game["label"] for checkpoint in shipped]
    wanted = f"these rules for {rules.label}" if rules.label in labels else rules.label
    offer = f" There is one for each of: {', '.join(labels)}." if labels else ""
    raise GGPError(
        f"There is no pretrained net for {wanted}.{offer} Train your own with `ggp train`, and play it as `latest`."
    )
