# What a learner is handed, and how their files are found again.
gpuhost_add_part(starters USES driver recipes LINKS nlohmann_json::nlohmann_json)
