"""From a camera's messages to frames."""
