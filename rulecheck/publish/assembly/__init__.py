"""Puts the pages together as a site, builds it, and writes or serves it."""
