"""The `export` command."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING

import click

from ggp.cli.options import net_builder_option
from ggp.cli.output import TO_STDOUT, require_suffix, write_text

if TYPE_CHECKING:
    from nets.checkpoint import Checkpoint


@click.command()
@click.argument("generation", metavar="GENERATION|GAME")
@click.option("--onnx", metavar="FILE", help="Write a net to this .onnx file, and its description to FILE.json.")
@click.option("--json", "table", is_flag=False, flag_value=TO_STDOUT, metavar="[FILE]", help="Write a table.")
@click.option("--gdl", metavar="FILE", help="Write a game's rules to this file, as plain GDL.")
@click.option("--run", metavar="DIR", help="Where the generation is; by default the run last trained under runs/.")
@click.option("--game", help="A bundled game or a rule file, to say whose run or pretrained net is meant.")
@net_builder_option
def export(
    generation: str,
    onnx: str | None,
    table: str | None,
    gdl: str | None,
    run: str | None,
    game: str | None,
    net_builder: str | None,
) -> None:
    """Write a net as ONNX, a Q-learning table as JSON, or a game as plain GDL.

    \b
    Example:
      ggp export gen25 --onnx breakthrough.onnx
      ggp export pretrained --game reversi --onnx reversi.onnx
      ggp export latest --run runs/q_learning --json table.json
      ggp export my_game.gdl:size=5 --gdl plain.gdl
    """
    if [onnx, table, gdl].count(None) != 2:
        raise click.UsageError("Give either --onnx FILE for a net, --json [FILE] for a table, or --gdl FILE for rules.")
    if onnx is not None:
        require_suffix(onnx, ".onnx")
        _write_net(_find(generation, run, game), onnx, net_builder)
    elif table is not None:
        _write_table(_find(generation, run, game), table)
    elif run or game or net_builder:
        raise click.UsageError("With --gdl, name only the game, as in: ggp export GAME --gdl FILE.")
    elif gdl is not None:
        _write_rules(generation, gdl)


def _find(generation: str, run: str | None, game: str | None) -> Checkpoint:
    from gdl.loading import load_rules
    from gdl.paths import user_path
    from ggp.resolving import resolve_checkpoint
    from selfplay.runs.finding import open_run

    rules = load_rules(game) if game else None
    checkpoint = resolve_checkpoint(generation, rules, open_run(user_path(run)) if run else None)
    if rules is not None:
        checkpoint.require_rules(rules)
    return checkpoint


def _write_net(checkpoint: Checkpoint, target: str, net_builder: str | None) -> None:
    from engines.storage import write_atomically
    from gdl.errors import GGPError
    from gdl.paths import user_path
    from ggp.own_players import net_builder_of
    from selfplay.extras import require_extra

    if checkpoint.snapshot.kind != "net":
        raise GGPError(f"{checkpoint.path} holds a table, not a net. Write it with --json.")
    require_extra("onnx", "--onnx", "onnxscript", "onnxruntime")
    from ggp.exporting.onnx_file import as_onnx

    model, description = as_onnx(checkpoint, net_builder_of(net_builder))
    write_atomically(user_path(target), model)
    write_atomically(user_path(f"{target}.json"), description)
    click.echo(f"Wrote {target}, from {checkpoint.path}.\nWrote {target}.json, which names its inputs and moves.")


def _write_table(checkpoint: Checkpoint, target: str) -> None:
    from gdl.errors import GGPError
    from selfplay.lookup.q_table import QTable

    if checkpoint.snapshot.kind != "table":
        raise GGPError(f"{checkpoint.path} holds a net. Write it with --onnx FILE; --json is for q_learning's table.")
    header = json.dumps({"format": "table", "version": 1, "game": checkpoint.game["label"]})
    states = ",\n".join(map(json.dumps, QTable.from_snapshot(checkpoint.snapshot).listed()))
    write_text(target, ".json", f'{header[:-1]}, "states": [\n{states}\n]}}\n')


def _write_rules(game: str, target: str) -> None:
    from engines.storage import write_atomically
    from gdl.errors import GGPError
    from gdl.loading import load_rules
    from gdl.paths import user_path
    from gdl.writing import plain_gdl

    rules, path = load_rules(game), user_path(target)
    if target == TO_STDOUT:
        click.echo(plain_gdl(rules), nl=False)
        return
    if os.path.realpath(path) == os.path.realpath(rules.origin):
        raise GGPError(f"{target} is the rule file itself, which would be lost. Give --gdl another name.")
    if os.path.lexists(path) and path.suffix.lower() != ".kif":
        require_suffix(target, ".gdl")
    write_atomically(path, plain_gdl(rules))
    click.echo(f"Wrote {target}: {rules.label}, as {len(rules.rules):,} rules and facts of plain GDL.")
