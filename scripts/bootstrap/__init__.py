"""What `./run` does before it runs anything. Standard library only: nothing else is installed yet."""
