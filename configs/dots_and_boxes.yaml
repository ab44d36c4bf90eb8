game: dots_and_boxes
