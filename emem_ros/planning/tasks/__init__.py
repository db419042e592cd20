"""Fetching, tidying, rescans and surveys."""
