"""A `Manipulate` server for Hello Robot's Stretch, on its driver, its head camera and the memory."""
