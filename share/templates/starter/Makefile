# make run       verify and time your kernels
# make check     find races and bad accesses
# make grade     run the cases that your work will be graded on
# make report    write results.json and report.pdf
# make handin    pack @NAME@.tar.gz
#
# Any of these variables can be set on the command line: make run OPTIONS="--cuda-block 64"

@DEFAULTS@MEMORY ?= device
OPTIONS ?=
GRADE_OPTIONS ?=
REPORT_OPTIONS ?=
PDF_OPTIONS ?=
AUTHOR ?=
GPUHOST ?= $(if $(shell command -v gpuhost),gpuhost,$(gpuhost_that_wrote_this))

gpuhost_that_wrote_this := @EXECUTABLE@
name := @NAME@
sources := @SOURCES@
headers := $(filter-out $(sources) given/% exercise.copy/%,$(patsubst ./%,%,$(shell find . \
  -path '*/.*' -prune -o -type f \( -name '*.cuh' -o -name '*.h' -o -name '*.h[hpx]*' -o -name '*.in[cl]' \) -print)))
notes := $(wildcard notes.md)
export AUTHOR

exercise = $(GPUHOST) @PLUGIN@ --with . --memory $(MEMORY)@ANSWERS@ $(OPTIONS)
grade = $(GPUHOST) grade $(1) --host:single @PLUGIN@ --memory $(MEMORY) $(GRADE_OPTIONS)
measure = $(exercise) $(REPORT_OPTIONS) --json results.json
render = $(GPUHOST) report results.json --quiet --report report.pdf $(PDF_OPTIONS) \
  $(if $(notes),--notes $(notes)) $${AUTHOR:+--author "$$AUTHOR"} >/dev/null
results_are_current = test -f results.json && test -z "$$(find $(sources) $(headers) -newer results.json)"

.PHONY: run check grade report handin

run:
	$(exercise)

check:
	$(exercise) --check

grade:
	$(call grade,.)

# In two steps, so that a machine that cannot write a PDF still keeps the results.
report:
	$(measure)
	@$(render)
	@echo "wrote results.json and report.pdf"

# Results that are newer than the sources stay, since they may come from a machine with a GPU.
handin:
	@$(results_are_current) || $(measure) || true
	@files=; doubts=; \
	if $(results_are_current); then \
	  files=results.json; \
	  $(render); \
	  if test -f report.pdf && ! test results.json -nt report.pdf; then files="$$files report.pdf"; \
	  else echo "warning: the archive has no report.pdf" >&2; fi; \
	else \
	  doubts="it does not build or run"; \
	fi; \
	tar --create --gzip --file $(name).tar.gz --dereference --transform 's,^,$(name)/,' \
	  $(sources) $(headers) Makefile $(notes) $$files || exit; \
	echo "wrote $(name).tar.gz"; \
	packed=$$(mktemp -d) && tar --extract --file $(name).tar.gz --directory "$$packed"; \
	test -n "$$doubts" || $(call grade,"$$packed/$(name)") --quiet >/dev/null || \
	  doubts='`make grade` fails on the files in the archive'; \
	rm -rf "$$packed"; \
	test -z "$$doubts" || echo "warning: this work is not verified: $$doubts" >&2
