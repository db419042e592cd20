"""The SQLite file that is the memory. All SQL is here."""
