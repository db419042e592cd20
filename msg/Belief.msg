# Where an object is now. An empty string means not known.
string object
string label
string status  # fresh, suspect, stale or missing
builtin_interfaces/Time last_seen
Candidate[] candidates  # likeliest first; with elsewhere they sum to 1
float64 elsewhere
string place  # from here to yaw: as last seen
string room
bool has_position
geometry_msgs/Point position
bool has_size
geometry_msgs/Vector3 size
bool has_yaw
float64 yaw
float64 still_there  # the chance that it is where it was last seen
float64 validity_s
bool unverifiable  # its spot was looked at, and looking could not settle it
string color
string caption
bool has_captioned_at
builtin_interfaces/Time captioned_at
Relation[] relations
State[] states
bool has_scene
int64 scene  # a keyframe that shows it
bool has_match
float64 match  # in a search: how well it fits the words, from 0 to 1
string note
