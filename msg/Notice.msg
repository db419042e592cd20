# A watch has been met.
int64 id  # they count up
Watch watch
Change change
string sentence
