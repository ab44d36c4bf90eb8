"""One of our players against OpenSpiel's MCTSBot, on the bundled Breakthrough.

python benchmarks/openspiel_match.py runs/breakthrough/gen30:sims=200 --simulations 10000 --games 20
"""

import argparse

from openspiel_games import TWINS, Outcome, mcts_bot, play_series

import ggp


def show(outcome: Outcome) -> None:
    result = "won" if outcome.points[-1] else "lost"
    print(
        f"game {len(outcome.points)}: {result} as {'the first' if len(outcome.points) % 2 else 'the second'} to move",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("player", help="as for `ggp match`")
    parser.add_argument("--run", help="where a bare generation is found")
    parser.add_argument("--simulations", type=int, default=10_000, help="OpenSpiel's, a move")
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.games < 1 or arguments.simulations < 2:
        parser.error("a match needs a game, and OpenSpiel two simulations")
    try:
        player = ggp.player(arguments.player, ggp.load("breakthrough"), arguments.run, arguments.seed)
    except ggp.GGPError as error:
        parser.error(str(error))
    twin = TWINS["breakthrough"]
    bot = mcts_bot(twin, arguments.simulations, arguments.seed)
    outcome = play_series(player, twin, bot, arguments.games, arguments.seed, show)
    print(f"{player.name} scores {outcome} in {arguments.games} games against {arguments.simulations:,} simulations.")
    print("Processor time a move: {:.3f} s, against {:.3f} s.".format(*outcome.seconds))


if __name__ == "__main__":
    main()
