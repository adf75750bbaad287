# Builds and runs a class's submissions.
gpuhost_add_part(grading USES driver marks report_terminal tools LINKS nlohmann_json::nlohmann_json)
