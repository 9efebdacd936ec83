"""The machine: a control-flow graph over bounded slots, which every back end translates."""
