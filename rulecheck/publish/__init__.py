"""Turns rule files into a site, as plain Markdown and assets."""
