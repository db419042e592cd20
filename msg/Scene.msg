# A keyframe, with what is now believed of the objects in it.
int64 id
builtin_interfaces/Time t
string source
geometry_msgs/Pose pose
string room
string caption
Belief[] objects
uint8[] jpeg
