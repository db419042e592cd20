# An upright box in the map, in metres, turned about z only.
geometry_msgs/Point center
geometry_msgs/Vector3 size
float64 yaw
