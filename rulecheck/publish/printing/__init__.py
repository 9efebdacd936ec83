"""Makes a game's cards, boards, tokens and rulebook for paper, and its decks for Tabletop Simulator."""
