# Turns store_patch.fatbin, in the working folder, into an array in store_patch.h.
file(READ store_patch.fatbin digits HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
file(WRITE store_patch.h "alignas(8) static const unsigned char store_patch[] = {${bytes}};\n")
