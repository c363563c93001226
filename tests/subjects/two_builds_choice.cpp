// The one thing in which the two builds of two_builds.cu differ.
extern const bool is_planted = IS_PLANTED;
