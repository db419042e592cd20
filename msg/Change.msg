builtin_interfaces/Time t
string kind  # appeared, moved, turned, vanished, went_stale or forgotten
string object
string label
string place
bool has_position
geometry_msgs/Point position
string from_place
bool has_from_position
geometry_msgs/Point from_position
