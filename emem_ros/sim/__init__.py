"""The built-in home: rendering, a robot, and people who move things."""
