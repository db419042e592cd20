# A question for a person. The topic is latched; when a question ends it is sent again with `open` false.
string id
bool open
string kind                       # where, which, belongs or help
string text
string label                      # of the object that it is about
string object                     # its name in the memory
string[] options                  # replies that will be understood; any other words are welcome too
builtin_interfaces/Time stamp
builtin_interfaces/Time deadline  # after this the robot goes on alone
