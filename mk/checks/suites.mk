# The tests that need more than the project: public catalogs, or other programs.

.PHONY: conformance integration

CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/pmtop-lab
CORPUS ?= ../shared/corpus
CORPUS_ARCHIVES := $(wildcard $(CORPUS)/*.tar.xz)

conformance:
	@test -n "$(CORPUS_ARCHIVES)" || \
		{ echo "No archives in $(CORPUS). Name their folder with CORPUS=." >&2; exit 1; }
	@scripts/packages.sh install build test
	@$(MAKE) $(PARALLEL) driven-programs $(BUILD)/corpus.unpacked
	@PMTOP_CORPUS=$(abspath $(BUILD)/corpus) $(RUN_TESTS) tests/conformance

$(BUILD)/corpus.list: FORCE
	$(call remember,$(abspath $(CORPUS_ARCHIVES)))

$(BUILD)/corpus.unpacked: $(CORPUS_ARCHIVES) $(BUILD)/corpus.list
	$(call step,UNPACK) rm -rf $(BUILD)/corpus; mkdir $(BUILD)/corpus; \
		for archive in $(CORPUS_ARCHIVES); do \
			tar -xf $$archive -C $(BUILD)/corpus --no-same-owner || exit; \
		done; touch $@

# Servers are unpacked into the cache: installing them would start them as services.
SERVERS := prometheus prometheus-node-exporter

integration:
	@scripts/packages.sh install build test peers deb shipping readers
	@if command -v apt-get >/dev/null; then \
		scripts/unpack-packages.sh alone $$(dpkg --print-architecture) $(CACHE)/servers $(SERVERS); fi
	@$(MAKE) $(PARALLEL) driven-programs
	@PATH="$$PATH:$(CACHE)/servers/usr/bin" $(RUN_TESTS) tests/integration
