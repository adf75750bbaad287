// Someone else's library, which must not be loaded just because it lies in a plugin folder.
#include <cstdio>

[[gnu::constructor]] static void announce() { std::fputs("foreign code ran\n", stderr); }
