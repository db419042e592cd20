"""The terms that all parts share."""
