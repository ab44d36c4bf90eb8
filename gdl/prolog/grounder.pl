% Computes a least model bottom-up, and prints each clause instance on the way as [Clause, Head | Body], where atoms
% are numbers and a negated atom is negative. grounder.py adds:
%   view(Atom, Id, View)               the flat, well indexed facts that store an atom: one for each shape it is read in
%   seed(Clause, Head, Body)           the instances of clauses that read only complete relations
%   fire(View, Clause, Head, Body)     the instances that an atom completes
% Each new atom is stored and then fired, so an instance is found just when the last of its atoms arrives.

:- set_prolog_flag(optimise, true).
:- dynamic view/3, seed/3, fire/4.

start(Steps, Instances, Length, Seconds) :-
    trie_new(Ids), nb_setval(ids, Ids),
    trie_new(Derived), nb_setval(derived, Derived),
    nb_setval(last_id, 0),
    nb_setval(clause, 0),
    nb_setval(steps_left, Steps),
    nb_setval(instances_left, Instances),
    nb_setval(longest_term, Length),
    nb_setval(cpu_seconds, Seconds).

% Evaluates the seed and fire clauses, and forgets them. The last line is `done`, or the budget that ran out and the
% clause at work.
saturate :-
    nb_getval(steps_left, Steps),
    statistics(inferences, Before),
    catch(call_with_inference_limit(least_model, Steps, Result), over(Result), true),
    statistics(inferences, After),
    Left is max(1, Steps - (After - Before)),
    nb_setval(steps_left, Left),
    retractall(seed(_, _, _)),
    retractall(fire(_, _, _, _)),
    outcome(Result, Outcome),
    nb_getval(clause, Clause),
    format('~n~w ~w', [Outcome, Clause]).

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
    trie_insert(Derived, Id).

% Steps do not count the facts that Prolog scans where it has no good index.
check_time :-
    nb_getval(cpu_seconds, Seconds),
    statistics(cputime, Used),
    (   Used > Seconds -> throw(over(time)) ; true ).

id(Atom, Id) :-
    nb_getval(ids, Ids),
    (   trie_lookup(Ids, Atom, Id)
    ->  true
    ;   nb_getval(longest_term, Length),
        format(string(Text), "~w", [Atom]),
        (   string_length(Text, Written), Written =< Length -> true ; throw(over(length)) ),
        nb_getval(last_id, Last),
        Id is Last + 1,
        nb_setval(last_id, Id),
        trie_insert(Ids, Atom, Id)
    ).

known(Atom, Id) :-
    nb_getval(ids, Ids),
    trie_lookup(Ids, Atom, Id).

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
