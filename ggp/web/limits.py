"""What a browser may ask of the server."""

MOST_OPEN_GAMES = 64
MOST_VIEWERS = 8  # connections to one game
LONGEST_MESSAGE = 16_384  # characters, on a websocket
LARGEST_REQUEST = 1_000_000  # bytes, which a record must fit in
THINKING_SECONDS = 30.0  # for one move or one analysis
SEARCH_SECONDS = 25.0  # after which a search gives the best that it has, well before it would be stopped
MOST_SEARCH_THREADS = 8  # at once; the others wait their turn
MOST_QUESTIONS = 2  # to the rules, likewise
