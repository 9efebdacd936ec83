"""The machine as constraints, and the solver that answers questions about them."""
