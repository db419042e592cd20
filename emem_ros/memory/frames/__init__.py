"""What a camera's frames prove: identity, absence, votes, and how much of a place was seen."""
