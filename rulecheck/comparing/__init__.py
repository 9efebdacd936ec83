"""What an edit did to a game: a play that tells two versions apart, or a proof that there is none."""
