% The loop of the child process. It reads one goal at a time, and ends what the goal prints with a status and a `$`.

serve :-
    prompt(_, ''),
    set_stream(user_output, buffer(full)),
    reply(ok),
    repeat,
    read_term(user_input, Request, []),
    (   Request == end_of_file
    ->  !
    ;   status(Request, Status),
        reply(Status),
        fail
    ).

status(Request, Status) :-
    catch((Request -> Status = ok ; Status = failed), Error, error_status(Error, Status)).

error_status(error(resource_error(_), _), memory) :- !.
error_status(error(Error, _), Error) :- !.
error_status(Error, Error).

reply(Status) :-
    format('~n~q$', [Status]),
    flush_output.

add(Clauses) :-
    forall(member(Clause, Clauses), assertz(Clause)).
