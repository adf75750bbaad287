// A plugin of another API version, of which only the version can be read.
extern "C" [[gnu::visibility("default")]] const unsigned gpuhost_plugin[] = {9999};
