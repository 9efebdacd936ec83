"""Runs jobs on the cores of this machine or of a cluster."""
