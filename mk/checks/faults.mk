# The fault sweeps with every call failing in turn; `make test` takes a sample of them.

.PHONY: faults

faults:
	@scripts/packages.sh install build test
	@$(MAKE) $(PARALLEL) driven-programs
	@PMTOP_EVERY_FAULT=1 $(RUN_TESTS) --verbose -rPsfE --timeout=7200 tests/cli/test_faults.py
