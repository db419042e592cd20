"""Corrections that a person makes to the memory itself, and taking them back."""
