# One look. With a camera it is a frame, which votes; without one it is a whole look, which decides.
std_msgs/Header header  # when it was taken, and the map frame
string source
Detection[] detections
string[] inspected  # places that were searched in full
bool has_camera
Camera camera
bool has_labels
string[] labels  # what the detector can name
bool has_picture
Picture picture
bool votes  # one of a stream, so it votes even with no camera
