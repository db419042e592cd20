"""Places, the furniture that they are found on, and how much of each has been seen."""
