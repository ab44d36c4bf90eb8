"""The ladder of classic players on Dots and Boxes, and `heuristic` on Go3D: `python benchmarks/levels.py`."""

import argparse
import time

import ggp


def slowest_move(spec: str, game: ggp.Game, games: int) -> tuple[float, float]:
    """The mean and the longest time for a move, in games against level 4."""
    timed, other, times = ggp.player(spec, game, seed=0), ggp.player("level4", game, seed=1), []
    timed.choose(game.initial, game.roles[0])  # loads the kernels
    for number in range(games):
        state = game.initial
        while not state.terminal:
            role = next((role for role in game.roles if len(state.legal(role)) > 1), game.roles[0])
            player, started = timed if role == game.roles[number % 2] else other, time.perf_counter()
            state = state.play(player.choose(state, role))
            times += [time.perf_counter() - started] if player is timed else []
    return sum(times) / len(times), max(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=["1", "2", "3", "4", "5", "6", "heuristic"])
    parser.add_argument("--games", type=int, default=200)
    arguments = parser.parse_args()
    for row in arguments.rows:
        if row == "6":
            mean, longest = slowest_move("level6", ggp.load("dots_and_boxes"), games=10)
            print(f"level6 takes {mean:.2f} s a move, and at most {longest:.2f} s", flush=True)
            continue
        one, other, game = (
            ("heuristic", "random", "go3d")
            if row == "heuristic"
            else (f"level{row}", f"level{int(row) - 1}", "dots_and_boxes")
        )
        report = ggp.match(one, other, game=game, games=arguments.games, seed=0)
        low, high = report.interval or (0, 1)
        print(f"{one} against {other} on {game}: {report.score:.1%} ({low:.1%} to {high:.1%})", flush=True)


if __name__ == "__main__":
    main()
