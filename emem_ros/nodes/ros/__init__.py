"""What every node needs of rclpy: parameters, messages, TF, diagnostics and a main."""
