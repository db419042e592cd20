# Something to be told of.
string when  # leaves, arrives or moves
string subject  # an object's name, or words for it; empty for anything
string place  # a place, a room or floor; empty for anywhere
int64 id  # given by the memory
