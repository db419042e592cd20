"""The `emem` command."""
