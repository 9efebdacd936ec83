"""The pages that report on a game: Balance, Proofs and Rulings."""
