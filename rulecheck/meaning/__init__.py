"""Name and type checking: from syntax trees to a checked game."""
