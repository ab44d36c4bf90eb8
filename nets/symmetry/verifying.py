"""Putting a proposed symmetry to the rules, on played and perturbed states."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engines.interface import Expansion, States
from engines.jit import kernel
from engines.vocabulary import pack
from gdl.percepts import NO_ROLE
from nets.encoding.structure import GameStructure
from nets.symmetry.carrying import MovesByCells
from nets.symmetry.group import Permutation, Symmetry
from nets.symmetry.perturb import Perturber

LOOKS = 12, 192, None  # states that a proposal is tried on, in turn: most already fail on the first few
MOST_STATES = 4096  # of each batch, fewer where there are so many moves or facts that it would pass MOST_ENTRIES
MOST_ENTRIES = 4_000_000
MOST_BATCHES = 16
SUCCESSORS = 16  # states in which the effect of each move is compared; fewer if that would pass MOST_SUCCESSORS
MOST_SUCCESSORS = 200_000
SUCCESSORS_AT_ONCE = 8192
MANY_MOVES = 30_000  # with more, following every one of them takes many seconds


class SymmetryVerifier:
    """It tries proposals on `only` these states, if they are given, and leaves the `fixed` moves as they are."""

    def __init__(self, structure: GameStructure, only: States | None = None, fixed: Sequence[int] = ()) -> None:
        self._structure, self._only, self._fixed = structure, only, list(fixed)
        self._engine, self._move_roles = structure.engine, np.array(structure.engine.vocabulary.move_roles)
        self._rng = np.random.default_rng(0)

    def verify(self, facts: Permutation, roles: Permutation) -> Symmetry | None:
        """The whole symmetry, if some permutation of moves makes these commute with everything the rules say."""
        if len(self._move_roles) > MANY_MOVES and self._structure.board and self._only is None:
            states, expansion = self._few[: LOOKS[0]], self._few_expanded[: LOOKS[0]]
            if not _same_expansion(expansion, self._engine.expand(_permuted(states, facts)), roles):
                return None
            moves = self._by_cells.images(facts, roles)
            if moves is not None and self._commutes(symmetry := Symmetry(facts, moves, roles)):
                return symmetry
        for states, expansion in self._samples:
            if (moves := self._moves_for(states, expansion, facts, roles)) is None:
                break
        return None if moves is None else Symmetry(facts, moves, roles)

    @cached_property
    def _states(self) -> States:
        return self._gather(MOST_BATCHES) if self._only is None else self._only

    @cached_property
    def _samples(self) -> list[tuple[States, Expansion]]:
        return [(sample, self._engine.expand(sample)) for sample in (self._states[:size] for size in LOOKS)]

    @cached_property
    def _salt(self) -> NDArray[np.uint64]:
        return self._rng.integers(2**63, size=len(self._states), dtype=np.uint64) | np.uint64(1)

    @cached_property
    def _few(self) -> States:
        return self._gather(1)

    @cached_property
    def _few_expanded(self) -> Expansion:
        return self._engine.expand(self._few)

    @cached_property
    def _by_cells(self) -> MovesByCells:
        return MovesByCells(self._structure)

    def _commutes(self, symmetry: Symmetry) -> bool:
        """With the legal moves of a few states, and with one move from each."""
        states, expansion = self._few, self._few_expanded
        image = self._engine.expand(images := _permuted(states, symmetry.facts))
        if not _same_expansion(expansion, image, symmetry.roles):
            return False
        first = _owners(expansion) * len(symmetry.moves)
        same_moves = np.array_equal(np.sort(first + symmetry.moves[expansion.moves]), np.sort(first + image.moves))
        return same_moves and self._same_results(states, expansion, images, symmetry)

    def _same_results(self, states: States, expansion: Expansion, images: States, symmetry: Symmetry) -> bool:
        going = ~expansion.over
        played = expansion[going].random_moves(self._rng)
        mirrored = np.empty_like(played)
        mirrored[:, symmetry.roles] = symmetry.moves[played]
        expected = _permuted(self._engine.advance(states[going], played), symmetry.facts)
        return np.array_equal(expected.rows, self._engine.advance(images[going], mirrored).rows)

    def _moves_for(
        self, states: States, expansion: Expansion, facts: Permutation, roles: Permutation
    ) -> Permutation | None:
        """A move's image is legal in the images of the same states, and leads to the images of its results."""
        engine, owners = self._engine, self._move_roles
        images = _permuted(states, facts)
        if not _same_expansion(expansion, image_expansion := engine.expand(images), roles):
            return None
        before = np.stack([self._signatures(states, expansion, facts), roles[owners].astype(np.uint64)])
        after = np.stack([self._signatures(images, image_expansion, None), owners.astype(np.uint64)])
        before[0, self._fixed] = after[0, self._fixed] = self._fixed
        before[1, self._fixed] = after[1, self._fixed] = len(roles)
        sources, targets = np.lexsort(before), np.lexsort(after)
        if not np.array_equal(before[:, sources], after[:, targets]):
            return None
        moves = np.empty(len(owners), np.int32)
        moves[sources] = targets
        if len(states) < len(self._salt):  # among few states, simultaneous moves that differ may look alike
            return moves
        return moves if self._same_results(states, expansion, images, Symmetry(facts, moves, roles)) else None

    def _gather(self, most_batches: int) -> States:
        """Played states and perturbed ones, then more of those for as long as they show moves that are still rare."""
        structure = self._structure
        vocabulary, played = self._engine.vocabulary, structure.survey.states
        size = int(np.clip(MOST_ENTRIES / max(8 * structure.survey.branching, len(vocabulary.facts)), 256, MOST_STATES))
        perturber = Perturber(structure)
        batches = [played[:size]]
        seen = np.zeros(len(vocabulary.moves), np.int64)
        for batch in range(most_batches):
            states = States(pack(perturber.sample(size, self._rng)))
            expansion = self._engine.expand(states)
            sightings = seen[expansion.moves]
            batches.append(states[np.unique(_owners(expansion)[sightings < 4])] if batch else states)
            if batch > 1 and sightings.all():
                break
            seen += np.bincount(expansion.moves, minlength=len(seen))
        everything = States.concatenate(batches)
        return everything[self._rng.permutation(len(everything))]

    def _signatures(self, states: States, expansion: Expansion, facts: Permutation | None) -> NDArray[np.uint64]:
        """[moves]: a hash of where each move is legal, and of what it leads to, permuted by `facts`."""
        move_roles = self._move_roles
        signatures = np.zeros(len(move_roles), np.uint64)
        owners, moves = _owners(expansion), expansion.moves
        np.add.at(signatures, moves, self._salt[owners])
        # A move has a result of its own only where its role alone has several, be it chance.
        chooser = replace(expansion, chance_role=NO_ROLE).chooser
        entries = np.flatnonzero((chooser[owners] == move_roles[moves]) & ~expansion.over[owners])
        entries = entries[np.argsort(moves[entries], kind="stable")]
        each = np.clip(MOST_SUCCESSORS // len(move_roles), 1, SUCCESSORS)
        entries = entries[np.arange(len(entries)) - np.searchsorted(moves[entries], moves[entries]) < each]
        owners, moves = owners[entries], moves[entries]
        joint = expansion.moves[expansion.first_items[owners]]
        joint[np.arange(len(moves)), move_roles[moves]] = moves
        parts = (slice(first, first + SUCCESSORS_AT_ONCE) for first in range(0, len(moves) + 1, SUCCESSORS_AT_ONCE))
        results = States.concatenate([self._engine.advance(states[owners[part]], joint[part]) for part in parts])
        hashes = self._salt[owners]
        for word in (results if facts is None else _permuted(results, facts)).rows.T:
            hashes = (hashes ^ word) * np.uint64(0x9E3779B97F4A7C15)
            hashes ^= hashes >> np.uint64(29)
        np.add.at(signatures, moves, hashes)
        return signatures


def _owners(expansion: Expansion) -> NDArray[np.int64]:
    """The state of each legal move."""
    return np.repeat(np.arange(len(expansion.terminal)), expansion.counts.sum(axis=1))


def _same_expansion(original: Expansion, image: Expansion, roles: Permutation) -> bool:
    return (
        np.array_equal(original.terminal, image.terminal)
        and np.array_equal(original.counts, image.counts[:, roles])
        and np.array_equal(original.goals, image.goals[:, roles])
        and (original.score is None or image.score is None or np.array_equal(original.score, image.score[:, roles]))
    )


def _permuted(states: States, facts: Permutation) -> States:
    return States(_permute_bits(np.ascontiguousarray(states.rows).view(np.uint8), facts).view(np.uint64))


@kernel
def _permute_bits(rows: NDArray[np.uint8], facts: Permutation) -> NDArray[np.uint8]:
    images = np.zeros_like(rows)
    for state in range(len(rows)):
        for fact in range(len(facts)):
            bit = rows[state, fact >> 3] >> (fact & 7) & 1
            images[state, facts[fact] >> 3] |= bit << (facts[fact] & 7)
    return images
