"""The parts of the planner node, and its client."""
