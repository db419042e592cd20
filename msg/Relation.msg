string kind  # on, in, near or in_room
string target  # a place, or for near an object
