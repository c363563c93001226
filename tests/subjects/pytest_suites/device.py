"""The device, real or stand-in, for the suites in this folder."""
import ctypes
import os

library = ctypes.CDLL(os.environ["SUBJECT_LIBRARY"])
library.numbered_case.restype = ctypes.c_bool
