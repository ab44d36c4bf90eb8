game: abalone
