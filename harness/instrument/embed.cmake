# Turns device_patches.fatbin, in the working folder, into an array in device_patches.h.
file(READ device_patches.fatbin digits HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
file(WRITE device_patches.h "alignas(8) static const unsigned char device_patches[] = {${bytes}};\n")
