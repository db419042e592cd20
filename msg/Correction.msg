# A person said where such an object goes.
builtin_interfaces/Time t
string label
string belongs_in
string id
