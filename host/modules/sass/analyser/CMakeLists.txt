# Reads machine code, finds its loops and times them on paper.
gpuhost_add_part(sass_analyser BUSY USES system LINKS Boost::headers nlohmann_json::nlohmann_json)
