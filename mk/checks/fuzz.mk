# The libFuzzer targets of tests/fuzz, under ASan and UBSan.

.PHONY: fuzz fuzz-replay fuzz-programs fuzzers

SECONDS ?= 60
FUZZ_CC ?= clang
FUZZ_SOURCES := $(call only,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(FUZZ_SOURCES))

fuzz: fuzz-programs
	@scripts/fuzz.sh $(BUILD)/fuzz $(SECONDS) $(FUZZ_NAMES)

fuzz-replay: fuzz-programs
	@scripts/fuzz.sh $(BUILD)/fuzz 0 $(FUZZ_NAMES)

fuzz-programs:
	@scripts/packages.sh install build fuzz
	@$(MAKE) $(PARALLEL) fuzzers BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' \
		INSTRUMENT='$(ASAN_UBSAN) -fsanitize=fuzzer-no-link'

fuzzers: $(call programs,$(FUZZ_SOURCES))
	@:

$(BUILD)/tests/fuzz/%: $(BUILD)/obj/tests/fuzz/%.o $(TEST_LIBRARY) $(LIBRARY)
	$(call link,-fsanitize=fuzzer)
