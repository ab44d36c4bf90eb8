"""From a game's ground rules to its circuit."""

import re
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np

from engines.circuit.circuit import Circuit
from engines.compiler.definitions import Definitions
from engines.compiler.gates import FALSE, TRUE, Gates
from engines.compiler.netlist import Netlist
from engines.values import is_score
from engines.vocabulary import Vocabulary
from gdl.prolog.ground_rules import GroundRules
from gdl.rulesheet import Rulesheet

Atoms = Mapping[tuple[str, ...], int]  # of one relation, by their arguments

# Atoms whose first argument is a role, by the role's index and their second argument.
ByRole = dict[tuple[int, str], int]

_NUMBER = re.compile(r"(\d+)")


def assemble(rules: Rulesheet, ground: GroundRules) -> Circuit:
    gates = Gates()
    definitions = Definitions(ground, gates)
    atoms = ground.atoms

    def wires(wanted: Iterable[int | None]) -> list[int]:
        """An atom that grounding never derived is false."""
        wanted = list(wanted)
        built = iter(definitions.wires(atom for atom in wanted if atom is not None))
        return [FALSE if atom is None else next(built) for atom in wanted]

    facts = sorted((fact for (fact,) in atoms["true"]), key=_natural_order)
    fact_wires = [gates.new_input() for _ in facts]
    for fact, wire in zip(facts, fact_wires, strict=True):
        definitions.assign(atoms["true"][fact,], wire)

    candidates = _by_role(atoms["legal"], rules.roles)
    legal = {move: wire for move, wire in zip(candidates, wires(candidates.values()), strict=True) if wire != FALSE}
    move_nodes = _add_moves(legal, atoms["does"], rules.roles, gates, definitions)
    goals = _by_role(atoms["goal"], rules.roles)
    special = all(role in rules.roles and is_score(value) for role, value in atoms["score"])
    scores = _by_role(atoms["score"], rules.roles) if special else {}
    percepts = _by_role(atoms.get("sees", {}), rules.roles)
    [terminal] = wires([atoms["terminal"].get(())])
    outputs = {
        "legal": list(legal.values()),
        "next": wires(atoms["next"].get((fact,)) for fact in facts),
        "goal_wires": wires(goals.values()),
        "score_wires": wires(scores.values()),
        **({"sees": wires(percepts.values())} if rules.has_percepts else {}),
    }
    netlist = Netlist(gates, [wire >> 1 for wire in fact_wires] + move_nodes, [terminal, *chain(*outputs.values())])
    numbered: dict[str, Any] = {name: netlist.wires(wires) for name, wires in outputs.items()}
    return Circuit(
        vocabulary=Vocabulary(rules.roles, tuple(facts), *_named(legal), *_named(percepts)),
        initial=np.array([wire == TRUE for wire in wires(atoms["init"].get((fact,)) for fact in facts)], bool),
        no_repeat=rules.no_repeat,
        terminal=int(netlist.wires([terminal])[0]),
        goals=tuple(value for _, value in goals),
        goal_roles=_roles_of(goals),
        scores=np.array([float(value) for _, value in scores], np.float32),
        score_roles=_roles_of(scores),
        hidden=rules.has_percepts,  # until the gates show otherwise
        silent_rules=tuple(ground.silent_rules),
        **numbered,
        **netlist.arrays(),
    )


def _add_moves(legal: ByRole, does: Atoms, roles: tuple[str, ...], gates: Gates, definitions: Definitions) -> list[int]:
    """A node for each move that can be legal, to stand for its `does` atom."""
    for atom in does.values():
        definitions.assign(atom, FALSE)
    nodes = []
    for role in sorted({role for role, _ in legal}):
        moves = [move for owner, move in legal if owner == role]
        for move, node in zip(moves, gates.new_moves(role, len(moves)), strict=True):
            definitions.assign(does[roles[role], move], gates.any_move(role, frozenset([node])))
            nodes.append(node)
    return nodes


def _by_role(atoms: Atoms, roles: tuple[str, ...]) -> ByRole:
    found = {(roles.index(role), value): atom for (role, value), atom in atoms.items() if role in roles}
    return {key: found[key] for key in sorted(found, key=lambda key: (key[0], _natural_order(key[1])))}


def _named(atoms: ByRole) -> tuple[tuple[str, ...], tuple[int, ...]]:
    return tuple(name for _, name in atoms), tuple(role for role, _ in atoms)


def _roles_of(atoms: ByRole) -> np.ndarray:
    return np.array([role for role, _ in atoms], np.int32)


def _natural_order(text: str) -> list[str | tuple[int, str]]:
    """Numbers sort by length first, so that 9 comes before 10. Letter case plays no part."""
    parts: list[Any] = _NUMBER.split(text.casefold())
    parts[1::2] = zip(map(len, parts[1::2]), parts[1::2], strict=True)
    return parts
