"""What a terminal shows: reports, a live match, progress, and a person's turn."""
