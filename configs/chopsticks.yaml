game: chopsticks
