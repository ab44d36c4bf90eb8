"""A net with its encoding built in, so that whoever runs it needs to know only a list of facts and a list of moves."""

import numpy as np
import torch
from torch import Tensor, nn

from engines.interface import players_among
from gdl.percepts import chance_role
from nets.encoding.layout import SWAPPED, Encoding
from nets.encoding.leads import over_the_others
from nets.models.model import Model

ILLEGAL_LOGIT = -1e30  # finite, so that a role with no legal move gets zeros and not NaN


def moves_by_role(encoding: Encoding) -> list[list[str]]:
    """In the encoding's order, which lists one role's moves after another's."""
    prefixes = [f"{role} ".casefold() for role in encoding.roles]
    return [[move.removeprefix(prefix) for move in encoding.moves if move.startswith(prefix)] for prefix in prefixes]


class WholeNet(nn.Module):
    """What `Encoder` and `NetEvaluator` do around a net, in operations that ONNX has.

    The tables that depend on the view have a row for each role: the view that is taken when that role is to move.
    """

    fact_slots: Tensor  # [roles, 2 * facts]
    fact_values: Tensor  # [roles, facts, 2]
    lead_slots: Tensor  # [roles, roles]
    move_slots: Tensor  # [roles, moves]
    seats: Tensor  # [roles, roles]
    chosen: Tensor  # [moves]: 0 for those of chance, which the net is never asked about
    blanks: Tensor  # [roles, input size]: the inputs where no fact holds
    leads: Tensor  # [roles, roles]: from scores to leads, in units of their spread

    def __init__(self, model: Model) -> None:
        super().__init__()
        encoding, roles = model.encoding, len(model.encoding.roles)
        self.net = model.net
        self.move_counts = [len(moves) for moves in moves_by_role(encoding)]
        self.reads_legal = model.architecture.patterns
        self.reads_score = bool(len(encoding.lead_slots))

        players = players_among(roles, chance_role(encoding.roles))
        views = encoding.views
        taken = views.roles.argmin(axis=0)
        facts, moves, seats = (table[taken] for table in views)
        blanks = np.zeros((roles, encoding.input_size), np.float32)
        if encoding.borrowed_swap:
            blanks[:, encoding.board_inputs + encoding.global_inputs.index(SWAPPED)] = taken >= len(encoding.symmetries)
        tables = {
            "fact_slots": encoding.fact_slots[facts].reshape(roles, -1),
            "fact_values": encoding.fact_values[facts],
            "lead_slots": encoding.lead_slots[seats] if self.reads_score else seats,
            "move_slots": encoding.move_slots[moves],
            "seats": seats,
            "chosen": np.isin(np.arange(roles), players).repeat(self.move_counts).astype(np.float32),
            "blanks": blanks,
            "leads": over_the_others(np.eye(roles, dtype=np.float32), players) / encoding.lead_spread,
        }
        for name, table in tables.items():
            self.register_buffer(
                name, torch.tensor(table, dtype=torch.long if table.dtype.kind == "i" else torch.float)
            )

    def forward(self, facts: Tensor, legal: Tensor, score: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """From [n, facts], [n, moves] and [n, roles], the policy [n, moves] and the values [n, roles]."""
        legal = legal * self.chosen
        counts = torch.stack([own.sum(dim=1) for own in legal.split(self.move_counts, dim=1)], dim=1)
        mover = (counts > 1).float().argmax(dim=1)
        added = (facts.unsqueeze(2) * self.fact_values[mover]).flatten(1)
        inputs = self.blanks[mover].scatter_add(1, self.fact_slots[mover], added)
        if score is not None:
            inputs = inputs.scatter_add(1, self.lead_slots[mover], (score @ self.leads).asinh())
        by_slot = [legal.scatter(1, self.move_slots[mover], legal)] if self.reads_legal else []
        logits, values, _ = self.net(inputs, *by_slot)
        logits = logits.gather(1, self.move_slots[mover]).masked_fill(legal == 0, ILLEGAL_LOGIT)
        policy = torch.cat([own.softmax(dim=1) for own in logits.split(self.move_counts, dim=1)], dim=1)
        return policy * legal, values.gather(1, self.seats[mover]).sigmoid()
