% Answers questions about one state at a time. interpreter.py adds the game's clauses, and these:
%   fact(F), move(R, M)     the goals that stand for `true` and `does`, as fact(F, Goal) and move(R, M, Goal)
%   output(Name, Term)      each answer to init, legal, goal, score, terminal, next and sees
%   stale(Cause, Goal)      the tabled goals whose answers change with the state or with the moves

:- dynamic fact/2, move/3, output/2, stale/2, asked_about/2.

% Every relation is dynamic, so that one without clauses just fails.
declare(Relations, Tabled) :-
    forall(member(Relation, Relations), dynamic(Relation)),
    forall(member(Relation, Tabled), table(Relation)).

set_state(Facts) :-
    retractall(asked_about(_, _)),
    fact(_, Any),
    retractall(Any),
    forall((member(Fact, Facts), fact(Fact, Goal)), assertz(Goal)),
    forget(state).

set_moves(Moves) :-
    move(_, _, Any),
    retractall(Any),
    forall((member(Role-Move, Moves), move(Role, Move, Goal)), assertz(Goal)),
    forget(moves).

forget(Cause) :-
    forall(stale(Cause, Goal), abolish_table_subgoals(Goal)).

% One line of answers, sorted and without duplicates.
show(Name) :-
    findall(Term, output(Name, Term), Terms),
    sort(Terms, Sorted),
    forall(member(Term, Sorted), (write(Term), put_char(' '))),
    nl.

describe(Facts) :-
    set_state(Facts),
    show(score),
    (   output(terminal, _)
    ->  writeln(terminal), show(goal)
    ;   nl, show(legal)
    ).

after(Facts, Moves, Name) :-
    set_state(Facts),
    set_moves(Moves),
    show(Name).

% An explanation asks many questions about one state, which share its tables.
instances(Facts, Moves, Goal, Term, Most) :-
    (   asked_about(Facts, Moves)
    ->  true
    ;   set_state(Facts), set_moves(Moves), assertz(asked_about(Facts, Moves))
    ),
    (   ground(Goal)
    ->  findall(Term, once(Goal), Terms)
    ;   findall(Term, limit(Most, distinct(Term, Goal)), Terms)
    ),
    sort(Terms, Sorted),
    forall(member(One, Sorted), (write(One), put_char(' '))).
