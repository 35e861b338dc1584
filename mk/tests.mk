# The test programs, and `make test`.

programs = $(patsubst %.c,$(BUILD)/%$2,$(wildcard $1))

TEST_LIBRARY := $(BUILD)/tests/libtests.a
TEST_LIBRARY_SOURCES := $(filter-out tests/fake/main.c,$(wildcard tests/fake/*.c tests/support/*.c))
UNIT_SOURCES := $(call only,$(wildcard tests/unit/test_*.c))
UNIT_TESTS := $(call programs,$(UNIT_SOURCES))
WORKLOADS := $(call programs,tests/workloads/*.c)
PRELOADS := $(call programs,tests/preload/*.c,.so)
BENCHMARKS := $(call programs,tests/bench/*.c)
FAKE_PROGRAM := $(if $(wildcard tests/fake/main.c),$(BUILD)/tests/pmtop-fake)
DRIVEN_PROGRAMS := $(BUILD)/pmtop $(FAKE_PROGRAM) $(WORKLOADS) $(PRELOADS)

.SECONDARY: $(call objects,$(call find,tests,*.c))

$(BUILD)/obj/tests/%.o: tests/%.c $(FLAGS_STAMP)
	$(call step,CC) $(COMPILE) -Itests $(TEST_WARNINGS) -MMD -MP -c -o $@ $<

$(TEST_LIBRARY): $(call objects,$(TEST_LIBRARY_SOURCES)) $(BUILD)/sources.list
	$(archive)

$(BUILD)/tests/pmtop-fake: $(call objects,$(wildcard tests/fake/*.c)) $(LIBRARY)
	$(call link)

$(BUILD)/tests/unit/%: $(BUILD)/obj/tests/unit/%.o $(TEST_LIBRARY) $(LIBRARY)
	$(call link,-lcmocka)

$(BUILD)/tests/bench/%: $(BUILD)/obj/tests/bench/%.o $(TEST_LIBRARY) $(LIBRARY)
	$(call link)

# Never instrumented, and never built with the caller's CFLAGS: tests count what these do.
STAND_ALONE = $(CC) -std=gnu11 -D_GNU_SOURCE -pthread -O2 -g $(TEST_WARNINGS)

$(BUILD)/tests/workloads/%: tests/workloads/%.c $(wildcard tests/workloads/*.h) $(FLAGS_STAMP)
	$(call step,CC) $(STAND_ALONE) -o $@ $<

$(BUILD)/tests/preload/%.so: tests/preload/%.c $(wildcard tests/preload/*.h) $(FLAGS_STAMP)
	$(call step,CC) $(STAND_ALONE) -shared -fPIC -o $@ $< -ldl

# The system's Python, because another on the PATH does not see the distribution's modules.
PYTEST ?= /usr/bin/python3 -m pytest
WORKERS ?= $(JOBS)
RUN_TESTS = PMTOP_BUILD=$(abspath $(BUILD)) $(PYTEST) -n $(WORKERS) --maxprocesses=16 \
	$(if $(V),--verbose) $(if $(ONLY),--only=$(call quote,$(ONLY)))

# When ONLY picks unit tests and no Python file, nothing else is built or run.
DRIVING_SUITES := $(if $(and $(ONLY),$(UNIT_TESTS)),\
	$(sort $(dir $(call only,$(wildcard tests/cli/test_*.py tests/screen/test_*.py)))),\
	tests/cli tests/screen)

.PHONY: test test-programs unit-tests driven-programs workloads benchmarks

# Many of these tests mostly wait. Each worker takes a while to start, which a few do not repay.
test: WORKERS = $(if $(ONLY),2,$$((2 * $(JOBS))))
test:
	@scripts/packages.sh install build test
	@$(MAKE) $(PARALLEL) test-programs
	@$(RUN_TESTS) $(DRIVING_SUITES) $(UNIT_SOURCES)

test-programs: unit-tests workloads $(if $(strip $(DRIVING_SUITES)),driven-programs)
unit-tests: $(UNIT_TESTS)
driven-programs: $(DRIVEN_PROGRAMS)
workloads: $(WORKLOADS)
benchmarks: $(BENCHMARKS)
test-programs unit-tests driven-programs workloads benchmarks:
	@:
