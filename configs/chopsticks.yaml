# Chopsticks in which a tap gives the fingers away. It has 30 positions, and is a draw with best play.
# docs/config.md lists every key; those left out follow from the game.
game: chopsticks
minutes: 1

evaluation:
  opponent: perfect  # 50% is the most that anyone can score
