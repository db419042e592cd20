"""Where the base can drive, and how far it is."""
