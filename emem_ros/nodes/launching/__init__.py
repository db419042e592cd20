"""The graph of nodes, and starting it without `ros2 launch`."""
