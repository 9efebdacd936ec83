"""Answers questions of balance: by listing every play, or by having bots make many."""
