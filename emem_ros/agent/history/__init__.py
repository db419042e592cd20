"""Writes the three memories from a raw history of pictures, actions and words."""
