# What grading found, and the points that a rubric gives for it.
gpuhost_add_part(marks USES cli downloads report_content LINKS Boost::headers)
