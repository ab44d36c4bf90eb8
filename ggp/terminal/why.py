"""The terminal's `why`: from what a person typed to the question that was meant."""

from gdl.syntax.parser import parse_term
from gdl.syntax.terms import arguments_of, name_of
from ggp.boards import words_in
from ggp.games import State
from ggp.terminal.menu import Menu


def why(state: State, seat: int, typed: str) -> str:
    """It is about a move, however that is typed, unless it begins with a relation that names no move."""
    role, engine, rules = state.game.roles[seat], state.game.batched, state.game.rules.written
    moves = {*state.legal(role), *(engine.vocabulary.moves if engine.kind == "compiled" else ())}
    if move := Menu(moves).spelled_out(typed):
        return str(state.why(f"(legal {role} {move})"))
    kinds = {(name_of(term), len(arguments_of(term))) for term in map(parse_term, moves)}
    words, bare = words_in(typed.casefold().replace(",", " ")), not typed.startswith("(")
    term = f"({typed.replace(',', ' ')})" if bare else typed
    if words and words[0] not in dict(kinds):
        if words[0] in {"true", "not", "or", *(name_of(rule.head) for rule in rules)}:
            return str(state.why(term))
        if bare and len(fitting := [name for name, arity in kinds if arity == len(words)]) == 1:
            term = f"({fitting[0]} {term[1:]}"
    parse_term(term)  # so that a complaint quotes only what was typed
    return str(state.why(f"(legal {role} {term})"))
