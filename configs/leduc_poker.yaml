# Leduc poker, a small card game. Exploitability is shown in goal points, and three of those are a chip.
# docs/config.md lists every key; those left out follow from the game.
game: leduc_poker
minutes: 6
