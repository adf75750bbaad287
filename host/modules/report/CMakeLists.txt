# Every output of a run, and the commands `report` and `compare`.
gpuhost_add_part(report LOADED_AS modules/report
  USES destinations driver report_compare report_documents report_files report_merge report_terminal)
gpuhost_add_subdirectories(${CMAKE_CURRENT_SOURCE_DIR})
