# Go on a 5x5x5 lattice. docs/config.md lists every key; those left out follow from the game.
game: go3d
minutes: 20
