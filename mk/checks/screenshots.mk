# The pictures of screenshots/.

.PHONY: screenshots

screenshots:
	@scripts/packages.sh install build test lab pictures
	@$(MAKE) $(PARALLEL) all workloads lab-arm64
	@PMTOP_BUILD=$(abspath $(BUILD)) PMTOP_LAB_CACHE=$(CACHE) screenshots/take.py $(ONLY)
