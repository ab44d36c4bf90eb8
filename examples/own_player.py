"""A player of your own. From this folder: ggp match own_player:Greedy random --game reversi"""

import random

import ggp


class Greedy:
    """Plays the move that leaves it furthest ahead in the running score, where roles take turns."""

    def __init__(self, game: ggp.Game, seed: int | None = None) -> None:
        """Settings after the name, as in own_player:Greedy:seed=1, arrive as keyword arguments."""
        self.roles = game.roles
        self.random = random.Random(seed)

    def choose(self, state: ggp.State, role: str) -> str:
        def lead(move: str) -> tuple[float, float]:
            score = state.play(move).score or (0,) * len(self.roles)
            return 2 * score[self.roles.index(role)] - sum(score), self.random.random()

        return max(state.legal(role), key=lead)


if __name__ == "__main__":
    reversi = ggp.load("reversi:size=6")
    print(f"Greedy scores {ggp.match(Greedy(reversi), 'random', game=reversi, games=20).score:.0%} against random.")
