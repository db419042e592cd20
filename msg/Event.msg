# What the robot did, and what came of it.
builtin_interfaces/Time t
string action  # navigate, open, close, pick or place
string result  # succeeded or failed
string label
string instance
string target  # a place
string reason
string id
