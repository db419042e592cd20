"""The demo's animation: the map with the memory's beliefs, beside the camera with its detections."""
