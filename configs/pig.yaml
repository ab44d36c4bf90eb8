# Pig, a dice game. With best play, the first player wins 53.06% of games.
# docs/config.md lists every key; those left out follow from the game.
game: pig
minutes: 3
