# The assignment asks for managed memory, and for these block sizes in the report.
MEMORY ?= managed
REPORT_OPTIONS ?= --cuda-block 32:512:x2
