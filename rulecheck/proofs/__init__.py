"""Shows with Z3 what can never happen, and finds plays that are too rare for chance."""
