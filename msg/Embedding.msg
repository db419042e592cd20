# A unit vector. Vectors of different models are never compared.
string model
float32[] vector
