"""How a relation is asked: which parts of its arguments have values, and which are to be found."""

from collections.abc import Set
from dataclasses import dataclass

from gdl.syntax.terms import Term, arguments_of, compound, is_variable, name_of, variables_of


@dataclass(frozen=True)
class Call:
    """`cell(1,Y,f(X,Z))`, where Y has a value, is `(cell ?in1 ?in2 (f ?out1 ?out2))`."""

    pattern: Term

    @staticmethod
    def of(atom: Term, known: Set[str]) -> tuple["Call", dict[str, Term]]:
        """Also gives the part of the atom that each variable of the pattern stands for."""
        inputs: list[Term] = []
        outputs: dict[Term, str] = {}

        def outline(term: Term) -> Term:
            if set(variables_of(term)) <= known:
                inputs.append(term)
                return f"?in{len(inputs)}"
            if is_variable(term):
                return outputs.setdefault(term, f"?out{len(outputs) + 1}")
            return (term[0], *map(outline, arguments_of(term)))

        call = Call(compound(name_of(atom), *map(outline, arguments_of(atom))))
        return call, dict(zip(call.inputs, inputs, strict=True)) | {name: term for term, name in outputs.items()}

    @property
    def inputs(self) -> list[str]:
        return [name for name in variables_of(self.pattern) if name.startswith("?in")]

    @property
    def outputs(self) -> list[str]:
        return [name for name in dict.fromkeys(variables_of(self.pattern)) if name.startswith("?out")]
