"""What tasks are built from: driving, looking and handling. `primitives.Skills` is the way in."""
