"""Finding one object at the least expected cost."""
