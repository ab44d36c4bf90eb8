"""Carrying an open game over to the rules that have just been saved."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from gdl.errors import GGPError
from gdl.percepts import CHANCE
from gdl.rulesheet import Rulesheet
from ggp.web.catalogue import Catalogue
from ggp.web.game_view import GameView, ShownPosition, chance_seat
from ggp.web.messages import NewGame, SeatChoice
from ggp.web.player_menu import HUMAN, PlayerMenu, title_of
from ggp.web.rule_files import Version, problems_of, remaining_options
from ggp.web.thinking import BackgroundSession, LazyPlayer
from ggp.web.timeline import Timeline

POLL_SECONDS = 0.4


@dataclass(frozen=True)
class Reloaded:
    """All that an open game needs of new rules, but its moves."""

    game_view: GameView
    seats: Sequence[BackgroundSession | None]
    analyst: LazyPlayer
    wanted: NewGame
    notes: list[str]
    warnings: list[dict[str, Any]]


class Reloader:
    """`choices` has a player for each role of `rules`. They play again whenever the saved rules let them."""

    def __init__(
        self, catalogue: Catalogue, menu: PlayerMenu, game: str, rules: Rulesheet, choices: Sequence[SeatChoice]
    ) -> None:
        self.loading = False
        self._notes: list[str] = []  # on the last save
        self._problems: list[dict[str, Any]] = []
        self._goal: str | None = None  # the one that explains why a move was dropped
        self._catalogue, self._menu, self._game = catalogue, menu, game
        self._roles, self._choices = rules.roles, choices
        self._text: str | None = rules.text
        # The others follow the file's defaults.
        self._options = {name: value for name, value in rules.options.items() if value != rules.option_values[name][0]}
        self._played: Timeline | None = None  # the game as somebody last played it, with any moves that were dropped
        self._replayed: tuple[ShownPosition, ...] = ()

    def report(self, shown: Timeline) -> dict[str, Any]:
        """Once play has gone on, only problems are still worth a word."""
        fresh = shown.positions is self._replayed
        notes = self._notes if fresh or self._problems else []
        goal = self._goal if fresh and shown.live and not shown.secret else None
        return {"loading": self.loading, "notes": notes, "problems": self._problems, "goal": goal}

    def saved(self) -> Version | None:
        """If it is not the one that was last dealt with."""
        version = self._catalogue.version(self._game)
        return version if version and version.text != self._text else None

    def load(self, version: Version) -> Reloaded:
        """Compiles the rules, which can take a minute."""
        if version.error:
            raise version.error
        defaults = {name: values[0] for name, values in version.rules.option_values.items()}
        game_view = self._catalogue.game_view(self._game, defaults | remaining_options(self._options, version.rules))
        rules, notes = game_view.game.rules, list[str]()
        choices, seats = zip(*(self._seat(seat, game_view, notes) for seat in range(len(rules.roles))), strict=True)
        wanted = NewGame(game=self._game, options=dict(rules.options), seats=list(choices))
        return Reloaded(
            game_view, seats, self._menu.analyst(choices, game_view.game), wanted, notes, problems_of(rules)
        )

    def replay(self, version: Version, reloaded: Reloaded, shown: Timeline) -> Timeline:
        """As far as its moves are still legal. Those after that come back with a later save, unless play goes on."""
        played = self._played if self._played and shown.positions is self._replayed else shown
        timeline, goal = Timeline.new(reloaded.game_view, reloaded.seats, played.luck), None
        notes = ["The rules were reloaded.", *reloaded.notes]
        for number, position in enumerate(played.positions[1:], start=1):
            following, goal = _after(timeline, position, played.positions[number - 1])
            if following is None:
                cause = "comes after the end" if timeline.shown.over else "is no longer legal"
                notes.insert(1, f"Ply {number} of {len(played.positions) - 1} {cause}, so the game stops before it.")
                break
            timeline = following
        timeline = replace(timeline, recorded=played.recorded if _roles(played) == _roles(timeline) else None)
        self._played, self._replayed, self._text = played, timeline.positions, version.text
        self._notes, self._problems, self._goal, self.loading = notes, reloaded.warnings, goal, False
        return timeline if shown.live or goal else timeline.at(min(shown.ply, timeline.ply))

    def refuse(self, version: Version, error: GGPError) -> None:
        self._text, self._notes = version.text, ["The file has errors, so the game goes on with the old rules."]
        self._problems, self._goal, self.loading = problems_of(error), None, False

    @property
    def dropped_moves(self) -> bool:
        return self._played is not None and len(self._played.positions) > len(self._replayed)

    def _seat(self, seat: int, game_view: GameView, notes: list[str]) -> tuple[SeatChoice, BackgroundSession | None]:
        roles = game_view.game.roles
        earlier = _earlier_seat(seat, roles, self._roles)
        if seat == chance_seat(roles):
            choice = SeatChoice(player=CHANCE)
        else:
            choice = SeatChoice(player=HUMAN) if earlier is None else self._choices[earlier]
        with contextlib.suppress(GGPError):
            return choice, self._menu.seat(choice, game_view, from_start=False)
        other = self._menu.default(game_view.game.rules)
        lost, found = (one.run or title_of(one.player) for one in (choice, other))
        notes.append(f"{lost} cannot play these rules, so {found} plays {roles[seat]}.")
        return other, self._menu.seat(other, game_view, from_start=False)


def _after(timeline: Timeline, position: ShownPosition, before: ShownPosition) -> tuple[Timeline | None, str | None]:
    """With the move that led to a position of the old game; or else nothing, and the goal that fails."""
    if timeline.shown.over:
        return None, "terminal"
    state, moves = timeline.shown.state, []
    for seat, role in enumerate(state.game.roles):
        earlier, legal = _earlier_seat(seat, state.game.roles, before.state.game.roles), state.legal(role)
        if earlier is not None and position.played[earlier].casefold() in map(str.casefold, legal):
            moves.append(position.played[earlier])
        elif earlier not in before.actors and len(legal) == 1:  # it only waits, perhaps by another name
            moves.append(legal[0])
        else:
            return None, f"(legal {role} {'?move' if earlier is None else position.played[earlier]})"
    return timeline.followed_by(state._moves.joint(moves)), None


def _earlier_seat(seat: int, roles: Sequence[str], earlier: Sequence[str]) -> int | None:
    """Of the role with that name; if it has been renamed, the same."""
    folded = [role.casefold() for role in earlier]
    if roles[seat].casefold() in folded:
        return folded.index(roles[seat].casefold())
    return seat if len(roles) == len(earlier) else None


def _roles(timeline: Timeline) -> tuple[str, ...]:
    return timeline.game_view.game.roles
