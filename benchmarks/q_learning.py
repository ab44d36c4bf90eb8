"""A million episodes of Q-learning, and how the table then fares: `python benchmarks/q_learning.py`."""

import argparse
import tempfile

import ggp


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=["chopsticks", "chopsticks_classic"])
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    for game in arguments.games:
        with tempfile.TemporaryDirectory() as run:
            trained = ggp.train("q_learning", run=run, workers=arguments.workers, seed=0, settings={"game": game})
            print(
                f"{game}: {sum(report.games for report in trained.generations):,} episodes in {trained.seconds:.1f} s"
            )
            for opponent in ("perfect", "random"):
                report = ggp.match("latest", opponent, run=run, games=2000, opening_plies=0, seed=0)
                roles = list(report.by_role)
                losses = (
                    f"{report.by_role[other]['wins'][1]} as {role}"
                    for role, other in zip(roles, roles[::-1], strict=True)
                )
                print(f"  against {opponent}, of 1000 games in each seat it loses {' and '.join(losses)}", flush=True)


if __name__ == "__main__":
    main()
