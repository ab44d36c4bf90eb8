# Classic Chopsticks, which the second player wins with best play.
# docs/config.md lists every key; those left out follow from the game.
game: chopsticks_classic
minutes: 1

evaluation:
  opponent: perfect  # 50% is the most that anyone can score: every game as the second player
