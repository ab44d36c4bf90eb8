# Abalone from the standard layout. docs/config.md lists every key; those left out follow from the game.
game: abalone
minutes: 20
