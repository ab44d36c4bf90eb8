"""Small random games that are valid by construction, and use the whole language."""

import random

SYMBOLS = ["a", "b", "c", "d"]
VARIABLES = ["?u", "?v", "?w", "?x"]

# Atoms, with a {} for each argument.
TABLES = ["(item {})", "(link {} {})", "(triple {} {} {})"]
FACTS = ["flag", "(one {})", "(two {} {})", "(box (pair {} {}) (wrap {}))"]
MOVES = ["wait", "(take {})", "(swap {} (to {}))"]

CLOCK = """
(init (step 0)) (after 0 1) (after 1 2) (after 2 3) (after 3 4)
(<= (next (step ?n)) (true (step ?m)) (after ?m ?n))
(<= terminal (true (step 4)))
"""


class RandomRules:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.roles = ["red", "green", "blue"][: self.rng.randint(1, 3)]
        self.rules = [f"(role {role})" for role in self.roles] + [f"(item {symbol})" for symbol in SYMBOLS]
        self.rules += [self.ground(table) for table in TABLES[1:] for _ in range(8)]
        self.initial = [self.ground(fact) for fact in FACTS[1:] for _ in range(3)]

        static = self.layers("fixed", TABLES)
        state = self.layers("view", static + [f"(true {fact})" for fact in FACTS] * 2)
        actions = [f"(does {role} {move})" for role in self.roles for move in MOVES]
        effects = self.layers("effect", state + actions + [f"(legal {self.roles[0]} {MOVES[1]})"])
        for role in self.roles:
            self.rules.append(f"(legal {role} wait)")
            self.define([f"(legal {role} {move})" for move in MOVES[1:]] * 2, state)
            self.define([f"(goal {role} 0)", f"(goal {role} 40)", f"(score {role} 1.5)", f"(score {role} 3)"], state)
            self.rules += [f"(<= (goal {role} 100) (not (goal {role} 0)))", f"(<= (score {role} 2) (true (step 1)))"]
        self.define([f"(next {fact})" for fact in FACTS] * 3, effects + actions)

    def text(self, initial=None):
        """The rules; with `initial`, starting from those facts and no others."""
        clock = CLOCK if initial is None else CLOCK.replace("(init (step 0))", "")
        return "\n".join([*self.rules, clock, *(f"(init {fact})" for fact in initial or self.initial)])

    def layers(self, name, below):
        """New relations that read those below them in any way, and perhaps themselves without negation."""
        atoms = list(below)
        for layer in range(3):
            head = f"({name}{layer}{' {}' * self.rng.randint(1, 2)})"
            self.define([head, head], atoms)
            if self.rng.random() < 0.6:
                self.rules.append(self.rule(head, atoms, recursive=True))
            atoms.append(head)
        return atoms

    def define(self, heads, atoms):
        self.rules += [self.rule(head, atoms) for head in heads]

    def rule(self, head, atoms, recursive=False):
        body = [self.fill(self.rng.choice(atoms), VARIABLES) for _ in range(self.rng.randint(1, 3))]
        bound = [variable for variable in VARIABLES if any(variable in literal for literal in body)]
        if recursive:
            body.append(self.fill(head, bound))
        body += [self.condition(atoms, bound) for _ in range(self.rng.choice([0, 0, 1, 1, 2]))]
        if self.rng.random() < 0.08:
            body += [f"(or {self.condition(atoms, bound)} {self.condition(atoms, bound)})" for _ in range(5)]
        self.rng.shuffle(body)
        return f"(<= {self.fill(head, bound)} {' '.join(body)})"

    def condition(self, atoms, bound, depth=0):
        form = self.rng.choice(["atom", "not", "not", "distinct"] + ["or", "or", "neither"] * (depth == 0))
        if form in ("or", "neither"):
            either = f"(or {self.condition(atoms, bound, 1)} {self.condition(atoms, bound, 1)})"
            return either if form == "or" else f"(not {either})"
        atom = self.fill("(distinct {} {})" if form == "distinct" else self.rng.choice(atoms), bound)
        return f"(not {atom})" if form == "not" else atom

    def fill(self, template, variables):
        return template.format(*(self.argument(variables) for _ in range(template.count("{}"))))

    def argument(self, variables):
        return self.rng.choice(variables if variables and self.rng.random() < 0.85 else SYMBOLS)

    def ground(self, template):
        return self.fill(template, [])
