"""Learns how things move, and forecasts where they are now. `learner.Learner` is the way in."""
