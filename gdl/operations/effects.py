"""From operation rules to the rules for `next`."""

from gdl.operations.branches import Branch
from gdl.operations.conditions import Conditions
from gdl.operations.library import any_atom_of
from gdl.syntax.infix import TRANSITION
from gdl.syntax.matching import Signature, signature_of
from gdl.syntax.terms import FreshNames, Rule, Term, arguments_of, compound, is_variable, name_of, rename, variables_of

NOOP = ("noop", 0)


class Effects:
    """A move or an effect that has operation rules becomes an atom such as `(doing_mark ?x ?y)`, which they read.

    `waiting` says whether there are roles that wait, and so play a `noop` that does nothing.
    """

    def __init__(self, conditions: Conditions, waiting: bool) -> None:
        self._conditions, self._library, self._waiting = conditions, conditions.library, waiting
        self._deleted = conditions.names.of("deleted", "deleted")
        self._deletes = False
        self._role = conditions.names.of("?mover", "?mover")
        self._pending: list[
            tuple[Signature, tuple[int, ...]]
        ] = []  # operations, with their arguments that have no value
        self._noted: set[tuple[Signature, tuple[int, ...]]] = set()

    def translate(self, place: Rule) -> None:
        """The rules that no operation rule gives rise to are put at `place`."""
        for move in self._library.moves:
            rule, atom = self._library.operations.get(move, [place])[0], any_atom_of(move)
            if self._is_only_a_move(move):
                self._note(move, ())
                continue
            played = Branch(rule).binding(("does", self._role, atom))
            in_control = ("control", self._role) if move == NOOP and self._waiting else "true"
            with self._conditions.implying("A move is an effect: it is expanded, or else added as a fact."):
                for branch in self._conditions.through(in_control, played):
                    self._expand_or_add(atom, branch)
        for operation, left_open in self._pending:
            for rule in self._library.operations[operation]:
                self._apply(rule, left_open)
            if not left_open and not self._library.always_expands(operation):
                self._add_unmatched(operation)
        kept: tuple[Term, ...] = (("true", "?fact"), *[("not", (self._deleted, "?fact"))] * self._deletes)
        with self._conditions.implying("A fact stays unless it is deleted."):
            self._conditions.emit(("next", "?fact"), Branch(place, kept))

    def sure_moves(self) -> tuple[Term, ...]:
        """What the rules read when each kind of move is made, with a symbol of its own for each variable."""
        atoms = (self._doing(any_atom_of(move), ()) for move in self._library.moves)
        return tuple(rename(atom, {name: f"any {name}" for name in variables_of(atom)}) for atom in atoms)

    def _is_only_a_move(self, operation: Signature) -> bool:
        """Its rules can then read `does` itself."""
        library = self._library
        return operation in library.operations and operation not in library.effects and operation != NOOP

    def _note(self, operation: Signature, left_open: tuple[int, ...]) -> None:
        if (operation, left_open) not in self._noted:
            self._noted.add((operation, left_open))
            self._pending.append((operation, left_open))

    def _doing(self, atom: Term, left_open: tuple[int, ...]) -> Term:
        if self._is_only_a_move(operation := signature_of(atom)):
            return ("does", self._role, atom)
        names = self._conditions.names
        name = names.standing_for(operation[0], names.of(("doing", operation, left_open), f"doing_{operation[0]}"))
        return compound(name, *(part for index, part in enumerate(arguments_of(atom)) if index not in left_open))

    def _apply(self, rule: Rule, left_open: tuple[int, ...]) -> None:
        """An argument that has no value matches only a variable of the head, which then has none either."""
        head, effects = arguments_of(rule.head)
        if all(variables_of(head).count(str(head[index + 1])) == 1 for index in left_open):
            self._effect(effects, Branch(rule).binding(self._doing(head, left_open)))

    def _add_unmatched(self, operation: Signature) -> None:
        rules = self._library.operations[operation]
        fresh = FreshNames(rules)
        atom = rename(general := any_atom_of(operation), {name: fresh.like(name) for name in variables_of(general)})
        unmatched = []
        for head in (rule.head[1] for rule in rules):
            pairs = reversed([*zip(arguments_of(head), arguments_of(atom), strict=True)])
            unmatched.append(
                ("distinct", atom, rename(head, {str(one): ours for one, ours in pairs if is_variable(one)}))
            )
        start = Branch(rules[0]).binding(self._doing(atom, ()))
        with self._conditions.implying("An effect that matches no operation rule is added as a fact."):
            for branch in self._conditions.through(("and", *unmatched), start):
                self._conditions.emit(("next", atom), branch)

    def _effect(self, written: Term, branch: Branch) -> None:
        name, parts, conditions = name_of(written), arguments_of(written), self._conditions
        if name == "and":
            for part in parts:
                self._effect(part, branch)
        elif name == TRANSITION:
            for way in conditions.through(parts[0], branch):
                self._effect(parts[1], way)
        elif signature_of(written) == ("not", 1) and name_of(parts[0]) not in ("and", "or", "not", TRANSITION):
            self._delete(parts[0], branch)
        elif is_variable(written) or name in ("or", "not"):
            message = "An effect is a fact to add, an operation, or '~' and a fact to delete. Join effects with '&'."
            conditions.report("error", message, branch.rule, written)
        elif written != "true":
            self._expand_or_add(written, branch)

    def _delete(self, written: Term, branch: Branch) -> None:
        if unknown := branch.unknown_in(fact := branch.current(written)):
            quote = self._conditions.program.quote
            message = (
                f"Nothing gives {quote(unknown[0])} a value, so this deletes nothing. To delete every such fact, "
                f"make {quote(written)} a condition too, before '==>'."
            )
            self._conditions.report("warning", message, branch.rule, written)
        else:
            self._deletes = True
            self._conditions.emit((self._deleted, fact), branch)

    def _expand_or_add(self, written: Term, branch: Branch) -> None:
        atom, operation = branch.current(written), signature_of(written)
        left_open = tuple(index for index, part in enumerate(arguments_of(atom)) if branch.unknown_in(part))
        passed_on = self._library.always_expands(operation) and all(is_variable(atom[index + 1]) for index in left_open)
        if left_open and not passed_on:
            variable = self._conditions.program.quote(branch.unknown_in(atom)[0])
            message = f"Nothing gives {variable} a value in this effect. Add a condition that does, before '==>'."
            self._conditions.report("error", message, branch.rule, written)
        elif operation in self._library.operations:
            self._note(operation, left_open)
            self._conditions.emit(self._doing(atom, left_open), branch)
        else:
            self._conditions.emit(("next", atom), branch)
