"""What every layer needs: errors, durations, the spelling of names, and settings."""
