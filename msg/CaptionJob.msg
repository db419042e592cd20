# A picture that waits for words: a whole keyframe, or with label and box one object in it.
int64 id
uint8[] jpeg
string label
bool has_box
float64[4] box  # x0, y0, x1, y1 as shares of the width and height
