"""Rules out goals with inductive invariants and ranking functions."""
