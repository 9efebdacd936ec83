"""The Python back end: generated transition functions, and the engine that runs them."""
