"""Scores forecasts of where things are now: against baselines, from a camera, and on a user's own log."""
