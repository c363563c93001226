// The one thing in which the two builds of two_builds.cu differ.
#ifdef PLANTED
extern const bool is_planted = true;
#else
extern const bool is_planted = false;
#endif
