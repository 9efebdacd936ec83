"""Warnings about rules that work, but can hardly be what was meant. Each has a result only with evidence."""
