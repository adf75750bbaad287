# Fills marks into a course's own export from Canvas or Moodle.
gpuhost_add_part(rosters USES report_content system)
