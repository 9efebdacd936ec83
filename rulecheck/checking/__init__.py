"""Runs every engine on every configuration, and turns what they learn into verdicts."""
