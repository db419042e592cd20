# The spots that one robot is on its way to rescan, so that the others leave them alone. It replaces its last claim.
string robot
string[] spots  # empty to release them
float64 hold_s    # from when it arrives, since robots' clocks differ
