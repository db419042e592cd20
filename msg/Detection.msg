# One thing that was seen. Lengths are metres in the map; an empty string means not known.
string label
bool has_position
geometry_msgs/Point position  # the centre
bool has_size
geometry_msgs/Vector3 size  # along the axes of the map, or of the object where it has a yaw
bool has_yaw
float64 yaw
float64 score 1.0
string place
string instance  # an identity that the source already knows
string caption
string color  # a basic English colour word
bool has_box_px
float64[4] box_px  # x0, y0, x1, y1 in the full image
bool truncated  # cut by the edge of the image
LabelScore[] other_labels  # rival boxes on the same pixels
bool has_embedding
Embedding embedding  # appearance
Box[] supports  # level planes of a piece of furniture
