"""2D detectors."""
