"""One module per command. Each has `register(commands)`, and imports what is slow inside its handler."""
