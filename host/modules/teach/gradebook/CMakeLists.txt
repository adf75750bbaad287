# The grades in each format: for the teacher, for the learner and for Gradescope.
gpuhost_add_part(gradebook USES marks report_documents report_files
  LINKS nlohmann_json::nlohmann_json)
