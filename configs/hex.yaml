# Hex on 7x7, without the swap rule. docs/config.md lists every key; those left out follow from the game.
game: hex
minutes: 5
