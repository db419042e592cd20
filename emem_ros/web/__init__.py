"""Pages that show a memory."""
