"""Objects and their beliefs, places, scenes, events, rules and the store. No ROS, no torch, no clock."""
