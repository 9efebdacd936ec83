"""Turns a designer's names, values and prose into text that is safe on a page."""
