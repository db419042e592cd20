"""Scenes, events, and the placement rules that corrections teach."""
