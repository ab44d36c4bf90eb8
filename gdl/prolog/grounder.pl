% Computes a least model bottom-up, and prints each clause instance on the way as [Clause, Head | Body], where atoms
% are numbers and a negated atom is negative. grounder.py adds:
%   view(Atom, Id, View)               the flat, well indexed facts that store an atom: one for each shape it is read in
%   seed(Clause, Head, Body)           the instances of clauses that read only complete relations
%   fire(View, Clause, Head, Body)     the instances that an atom completes
% Each new atom is stored and then fired, so an instance is found just when the last of its atoms arrives.

:- set_prolog_flag(optimise, true).
:- dynamic view/3, seed/3, fire/4.

start(Steps, Length, Seconds) :-
    trie_new(Ids), nb_setval(ids, Ids),
    trie_new(Derived), nb_setval(derived, Derived),
    nb_setval(last_id, 0),
    nb_setval(clause, 0),
    nb_setval(steps_left, Steps),
    nb_setval(longest_term, Length),
    nb_setval(cpu_seconds, Seconds).

% Evaluates the seed clauses, and forgets them. The last line is `done`, or the budget that ran out and the clause at
% work.
saturate(Instances) :-
    nb_setval(instances_left, Instances),
    nb_getval(steps_left, Steps),
    statistics(inferences, Before),
    catch(call_with_inference_limit(least_model, Steps, Result), over(Result), true),
    statistics(inferences, After),
    Left is max(1, Steps - (After - Before)),
    nb_setval(steps_left, Left),
    retractall(seed(_, _, _)),
    outcome(Result, Outcome),
    nb_getval(clause, Clause),
    format('~n~w ~w', [Outcome, Clause]).

% Undoes all that has been derived of these relations, and the clauses that derive them.
forget(Relations) :-
    nb_getval(ids, Ids),
    nb_getval(derived, Derived),
    forall(( member(Name/Arity, Relations), functor(Atom, Name, Arity) ),
           ( retractall(fire(_, _, Atom, _)),
             forall(view(Atom, _, View), retractall(View)),
             forall(trie_gen(Ids, Atom, Id), ignore(trie_delete(Derived, Id, _))) )).

outcome(inference_limit_exceeded, steps) :- !.
outcome(instances, instances) :- !.
outcome(length, length) :- !.
outcome(time, time) :- !.
outcome(_, done).

least_model :-
    findall(New, (seed(Clause, Head, Body), record(Clause, Head, Body, New)), Atoms),
    rounds(Atoms).

rounds([]) :- !.
rounds(Atoms) :-
    findall(New, (member(Atom-Id, Atoms), consequence(Atom, Id, New)), Next),
    rounds(Next).

consequence(Atom, Id, New) :-
    forall(view(Atom, Id, View), assertz(View)),
    view(Atom, Id, View),
    fire(View, Clause, Head, Body),
    record(Clause, Head, Body, New).

% Prints an instance, and succeeds if its head is new.
record(Clause, Head, Body, Head-Id) :-
    nb_getval(instances_left, Left),
    (   succ(Fewer, Left) -> nb_setval(instances_left, Fewer) ; throw(over(instances)) ),
    (   Fewer /\ 255 =:= 0 -> check_time ; true ),
    id(Head, Id),
    write([Clause, Id | Body]),
    nb_getval(derived, Derived),
    trie_insert(Derived, Id),
    (   nested(Head) -> check_length(Head) ; true ).

% Only a term inside a term can grow without end.
nested(Atom) :-
    compound(Atom),
    arg(_, Atom, Argument),
    compound(Argument).

check_length(Atom) :-
    nb_getval(longest_term, Length),
    (   write_length(Atom, _, [max_length(Length)]) -> true ; throw(over(length)) ).

% Steps do not count the facts that Prolog scans where it has no good index.
check_time :-
    nb_getval(cpu_seconds, Seconds),
    statistics(cputime, Used),
    (   Used > Seconds -> throw(over(time)) ; true ).

id(Atom, Id) :-
    nb_getval(ids, Ids),
    (   trie_lookup(Ids, Atom, Id)
    ->  true
    ;   nb_getval(last_id, Last),
        Id is Last + 1,
        nb_setval(last_id, Id),
        trie_insert(Ids, Atom, Id)
    ).

known(Atom, Id) :-
    nb_getval(ids, Ids),
    trie_lookup(Ids, Atom, Id).

derived(Atom) :-
    known(Atom, Id),
    nb_getval(derived, Derived),
    trie_lookup(Derived, Id, _).

negated(Atom, Negative) :-
    id(Atom, Id),
    Negative is -Id.

% Prints a line with the id and the arguments of each derived atom of a relation.
atoms(Name, Arity) :-
    functor(Atom, Name, Arity),
    Atom =.. [_ | Arguments],
    nb_getval(ids, Ids),
    nb_getval(derived, Derived),
    forall(( trie_gen(Ids, Atom, Id), trie_lookup(Derived, Id, _) ),
           ( forall(member(Word, [Id | Arguments]), format('~w ', [Word])), nl )).
