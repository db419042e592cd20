string source
builtin_interfaces/Time last_view
uint64 views
string[] labels  # what its detector can name; empty where that is not known
uint32 undecided  # spots in its last frame that wait for more votes
