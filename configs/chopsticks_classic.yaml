game: chopsticks_classic
