"""What puts a simulator on the graph."""
