# Somewhere that an object may be.
string place
bool has_position
geometry_msgs/Point position
float64 probability
