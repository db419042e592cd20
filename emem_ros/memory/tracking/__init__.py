"""Turns measurements into tracks: registration, data association, and existence."""
