"""Proves that nothing leaks, by abstract interpretation of two runs that one seat cannot tell apart."""
