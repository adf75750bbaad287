REPORT_OPTIONS ?= --cuda-block 32,64
