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
render_as = { $(GPUHOST) report results.json --quiet --report $(1) \
  $(if $(notes),--notes $(notes)) $${AUTHOR:+--author "$$AUTHOR"} >/dev/null && \
  echo "wrote $(firstword $(1))"; }
render = $(call render_as,report.pdf $(PDF_OPTIONS)) || $(call render_as,report.html)
is_current = { test -f $(1) && test -z "$$(find $(2) -newer $(1))"; }
results_are_current = $(call is_current,results.json,$(sources) $(headers))
report_is_current = { test -z "$$AUTHOR$(if $(PDF_OPTIONS),given)" && \
  { $(call is_current,report.pdf,results.json $(notes)) || \
    $(call is_current,report.html,results.json $(notes)); }; }

.PHONY: run check grade report handin

run:
	$(exercise)

check:
	$(exercise) --check

grade:
	$(call grade,.)

# A machine that cannot write a PDF keeps the results, and writes report.html instead.
report:
	$(measure)
	@echo "wrote results.json"
	@$(render)

# Results that are newer than the sources stay, since they may come from a machine with a GPU. So
# does a report that is up to date, since it may have been made with AUTHOR or PDF_OPTIONS.
handin:
	@$(results_are_current) || $(measure) || true
	@files=; doubts=; \
	if $(results_are_current); then \
	  files=results.json; \
	  $(report_is_current) || $(render); \
	  if $(call is_current,report.pdf,results.json); then files="$$files report.pdf"; \
	  elif $(call is_current,report.html,results.json); then files="$$files report.html"; \
	  else echo "warning: the archive has no report" >&2; fi; \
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
