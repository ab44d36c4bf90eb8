"""Us beside OpenSpiel's C++, on one core: `python benchmarks/openspiel.py [PART...]`.

It needs the `bench` extra, and the public rule files in the folder that GGP_CORPUS names. Each result replaces its
row in docs/speed.md. `playouts` and `search` take about a minute and a half together; the matches take far longer.
"""

import argparse
import os
import re
from collections.abc import Iterator
from pathlib import Path

import pyspiel
from openspiel_games import TWINS, Twin, mcts_bot, play_series

import ggp
from ggp.benchmarking.timing import Work, describe_processor, rates, rounded

PAGE = Path(__file__).parents[1] / "docs" / "speed.md"
SIZES = 1000, 10_000  # simulations a move
OUR_PLAYOUTS, THEIR_PLAYOUTS = 65_536, 500  # in one call
MOVE_SECONDS = 0.05

Rows = Iterator[str]


def playouts(game: ggp.Game, twin: Twin, arguments: argparse.Namespace) -> Rows:
    """Its first simulation plays out the root, as often as the evaluator is told to."""
    bot, start = mcts_bot(twin, 1, arguments.seed, THEIR_PLAYOUTS), pyspiel.load_game(twin.name).new_initial_state()
    tasks = [
        lambda: len(game.playouts(OUR_PLAYOUTS).goals),
        lambda: bot.mcts_search(start).explore_count * THEIR_PLAYOUTS,
    ]
    yield _compared(tasks, arguments)


def search(game: ggp.Game, twin: Twin, arguments: argparse.Namespace) -> Rows:
    start = pyspiel.load_game(twin.name).new_initial_state()
    for size in arguments.sizes:
        player, bot = (
            ggp.player(f"uct:playouts={size}", game, seed=arguments.seed),
            mcts_bot(twin, size, arguments.seed),
        )
        tasks = [
            lambda player=player: sum(player.analyse(game.initial).visits[game.roles[0]].values()),
            lambda bot=bot: bot.mcts_search(start).explore_count,
        ]
        yield f"{size:,} | {_compared(tasks, arguments)}"


def equal_playouts(game: ggp.Game, twin: Twin, arguments: argparse.Namespace) -> Rows:
    for size in arguments.sizes:
        bot = mcts_bot(twin, size, arguments.seed)
        yield f"{size:,} | {_match(f'uct:playouts={size}', game, twin, bot, arguments)}"


def equal_time(game: ggp.Game, twin: Twin, arguments: argparse.Namespace) -> Rows:
    bot = mcts_bot(twin, 10**9, arguments.seed, seconds=MOVE_SECONDS)
    yield _match(f"uct:seconds={MOVE_SECONDS}", game, twin, bot, arguments)


def _compared(tasks: list[Work], arguments: argparse.Namespace) -> str:
    rates(tasks[:1], arguments.warm_up)  # the engine makes its code native in its first seconds of play
    ours, theirs = rates(tasks, arguments.seconds)
    return f"{rounded(ours)} | {rounded(theirs)} | {ours / theirs:.1f}"


def _match(spec: str, game: ggp.Game, twin: Twin, bot: pyspiel.MCTSBot, arguments: argparse.Namespace) -> str:
    player = ggp.player(spec, game, seed=arguments.seed)
    game.playouts(OUR_PLAYOUTS)  # these two load the kernels
    player.analyse(game.initial)
    outcome = play_series(player, twin, bot, arguments.games, arguments.seed)
    return f"{arguments.games} | {outcome} | " + " | ".join(f"{1000 * seconds:,.0f}" for seconds in outcome.seconds)


MATCH_COLUMNS = ["Games", "Score of `uct` (95% interval)", "Its ms a move", "OpenSpiel's"]
PARTS = {
    "playouts": (playouts, ["Playouts/s", "OpenSpiel's", "Times"]),
    "search": (search, ["Simulations", "Simulations/s of `uct`", "OpenSpiel's", "Times"]),
    "equal-playouts": (equal_playouts, ["Playouts a move", *MATCH_COLUMNS]),
    "equal-time": (equal_time, MATCH_COLUMNS),
}
BY_SIZE = "search", "equal-playouts"


def write_row(part: str, heading: list[str], row: str) -> None:
    """Into the table between the part's two comments on the page, in place of any row for that game and size."""
    text = PAGE.read_text()
    place = re.search(rf"<!-- {part} -->\n(.*)<!-- end of {part} -->", text, re.DOTALL)
    if not place:
        raise SystemExit(f"{PAGE} has no place for the table of {part}.")
    rows = {}
    for line in [*place[1].strip().splitlines()[len(heading) :], row]:
        game, size = (cell.strip(" `") for cell in line.split("|")[1:3])
        rows[list(TWINS).index(game), int(size.replace(",", "")) if part in BY_SIZE else 0] = line
    table = "\n".join([*heading, *(rows[key] for key in sorted(rows))])
    PAGE.write_text(f"{text[: place.start(1)]}\n{table}\n\n{text[place.end(1) :]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--corpus", type=Path, default=os.environ.get("GGP_CORPUS"), help="or GGP_CORPUS")
    parser.add_argument("--only", choices=TWINS, help="one game")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES, help="simulations a move")
    parser.add_argument("--seconds", type=float, default=2, help="for each side of each timing")
    parser.add_argument("--warm-up", type=float, default=3, help="seconds of our own play before each timing")
    parser.add_argument("--games", type=int, default=40, help="in each match")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"there is no part {unknown.pop()}; choose from {', '.join(PARTS)}")
    files = {name: Path(arguments.corpus or "", f"{name}.kif") for name in TWINS if arguments.only in (name, None)}
    if missing := [file.name for file in files.values() if not file.is_file()]:
        parser.error(f"set GGP_CORPUS or --corpus to a folder that has {', '.join(missing)}")
    print(describe_processor())
    for part in arguments.parts or PARTS:
        measure, columns = PARTS[part]
        heading = [f"| Rule file | {' | '.join(columns)} |", f"|---|{'--:|' * len(columns)}"]
        print(f"\n{part}", *heading, sep="\n")
        for name, file in files.items():
            for cells in measure(ggp.load(file), TWINS[name], arguments):
                print(row := f"| `{name}` | {cells} |", flush=True)
                write_row(part, heading, row)


if __name__ == "__main__":
    main()
