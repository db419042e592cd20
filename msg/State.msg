# Something that an action found out about a container or an object.
string name  # open, closed, locked or full
builtin_interfaces/Time t
bool stale
string because  # the id of the event
