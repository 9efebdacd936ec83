"""Works out what a game is worth under best play."""
