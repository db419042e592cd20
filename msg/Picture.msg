# The colour image, offered to the scene memory, with people already blurred.
uint8[] jpeg
bool has_embedding
Embedding embedding
