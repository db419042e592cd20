string name
string kind "surface"  # surface, container or room
bool has_box
Box box
string room
