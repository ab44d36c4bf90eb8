"""`ggp query` and `ggp why`, for the position that an open game shows."""

from typing import Any

from gdl.errors import GGPError
from ggp.explaining import SECRET, Question
from ggp.terminal.menu import natural_order
from ggp.web.timeline import Timeline

MOST_LISTED = 500  # answers


def answer_to(goal: str, timeline: Timeline) -> dict[str, Any]:
    """In an earlier position, `does` reads the moves that were played there."""
    if timeline.secret:
        raise GGPError(SECRET)
    moves = None if timeline.live else timeline.positions[timeline.ply + 1].played
    question = Question(timeline.shown.state, goal, moves)
    found, answers = question.explanation(), sorted(question.answers(), key=natural_order)
    explained = {"holds": found.holds, "lines": found.lines, "verdict": found.verdict, "rows": [*map(vars, found.rows)]}
    return {"ply": timeline.ply, "answers": answers[:MOST_LISTED], "count": len(answers), **explained}
