"""Looks for what can happen by playing: exhaustively, with Hypothesis, and along a given trace."""
