string label
float64 score
