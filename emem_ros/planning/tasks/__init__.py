"""Fetching, tidying and rescans."""
