string place
float64 probability
string[] because  # ids of events and corrections
