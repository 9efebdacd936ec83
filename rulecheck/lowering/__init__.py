"""From a checked game and a configuration to the machine. What the language means is decided here."""
