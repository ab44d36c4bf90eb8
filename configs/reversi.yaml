# Reversi on 8x8. docs/config.md lists every key; those left out follow from the game.
game: reversi
minutes: 20
