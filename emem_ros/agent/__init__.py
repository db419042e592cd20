"""The memory as tools for a language model, the loop in which a model drives the robot, and its training."""
