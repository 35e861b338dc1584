# The benchmarks of tests/bench, on an optimised build of their own. docs/performance.md has them.

.PHONY: bench

BENCH_CFLAGS ?= -O2 -g
BENCH_CORPUS = $(if $(CORPUS_ARCHIVES),$(BUILD)/bench/corpus)

bench:
	@scripts/packages.sh install build test peers bench
	@$(MAKE) $(PARALLEL) BUILD=$(BUILD)/bench CFLAGS='$(BENCH_CFLAGS)' benchmarks workloads \
		$(BUILD)/bench/pmtop $(BUILD)/bench/tests/pmtop-fake $(BENCH_CORPUS:=.unpacked)
	@$(PYTHON) -B tests/bench/run.py $(BUILD)/bench $(BENCH_CORPUS:%=--corpus %) \
		$(if $(ONLY),--only $(call quote,$(ONLY)))
