// libcudadebugger.so.1 of the stand-in machine. It only has to load.
