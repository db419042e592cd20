"""Thin rclpy wrappers. Only this package imports ROS."""
