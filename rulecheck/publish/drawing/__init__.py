"""Where each part of a board is drawn: the same in the rulebook and on the table."""
