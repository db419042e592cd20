"""Finding an object at the least expected cost: by looking, by asking, or by a survey of the map."""
