"""The parts of the memory node, its uplink and its clients."""
