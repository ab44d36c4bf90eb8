# Dots and Boxes with 5x5 boxes. docs/config.md lists every key; those left out follow from the game.
game: dots_and_boxes
minutes: 20
