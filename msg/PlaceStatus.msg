Place place
bool usable  # false while it is known to be locked, jammed or full
State[] states
bool has_last_searched
builtin_interfaces/Time last_searched
float64 coverage  # the share of it that this search saw
