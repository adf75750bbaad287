# Builds and runs a class's submissions, and writes the gradebook.
gpuhost_add_part(grading USES cli downloads jobs starters report_files LINKS nlohmann_json::nlohmann_json)
