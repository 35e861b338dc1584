# `make install`, `make deb`, and the pages that are written from the tables in the code. Those
# are committed, so that building and installing never run a program built for the target.

.PHONY: install uninstall deb manual lint-manual

BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
BASH_COMPLETION_DIR ?= $(PREFIX)/share/bash-completion/completions
ZSH_COMPLETION_DIR ?= $(PREFIX)/share/zsh/site-functions
SYSTEMD_UNIT_DIR ?= $(PREFIX)/lib/systemd/system

# $(call each_installed,ACTION): a recipe line $(call ACTION,MODE,SOURCE,PLACE) for each file.
define each_installed
$(call $1,755,$(BUILD)/pmtop,$(BINDIR)/pmtop)
$(call $1,644,packaging/manual/pmtop.1,$(MANDIR)/man1/pmtop.1)
$(call $1,644,packaging/completion/pmtop.bash,$(BASH_COMPLETION_DIR)/pmtop)
$(call $1,644,packaging/completion/_pmtop,$(ZSH_COMPLETION_DIR)/_pmtop)
$(call $1,644,packaging/systemd/pmtop-exporter.service,$(SYSTEMD_UNIT_DIR)/pmtop-exporter.service)
endef
install_file = install -D -m $1 $2 $(call quote,$(DESTDIR)$3)
remove_file = rm -f $(call quote,$(DESTDIR)$3)

install: $(BUILD)/pmtop
	$(call each_installed,install_file)

uninstall:
	$(call each_installed,remove_file)

# dpkg-buildpackage writes beside the source and into it, so it gets a copy. The package takes
# Debian's flags, not the caller's.
deb:
	@scripts/packages.sh install build deb
	rm -rf $(BUILD)/deb
	mkdir -p $(BUILD)/deb/pmtop
	cp -R Makefile LICENSE README.md CHANGELOG.md config debian docs events mk packaging \
		screenshots scripts src ui $(BUILD)/deb/pmtop
	cd $(BUILD)/deb/pmtop && env -u MAKEFLAGS -u MAKELEVEL -u BUILD -u CFLAGS -u DESTDIR -u PREFIX \
		dpkg-buildpackage --build=binary --no-sign --jobs=$(JOBS)
	cp $(BUILD)/deb/pmtop_$(VERSION)_*.deb $(BUILD)
	@echo Built $(BUILD)/pmtop_$(VERSION)_*.deb

GENERATED_PAGES := packaging/manual/pmtop.1 docs/keys.md docs/options.md
FRESH_PAGES := $(addprefix $(BUILD)/manual/,$(notdir $(GENERATED_PAGES)))

$(BUILD)/manual/generate: $(call objects,packaging/manual/generate.c) $(LIBRARY)
	$(call link)

$(FRESH_PAGES): $(BUILD)/manual/%: packaging/manual/%.in $(BUILD)/manual/generate
	$(call step,WRITE) $(BUILD)/manual/generate $(if $(filter %.md,$@),markdown,man) $< >$@

manual: $(FRESH_PAGES)
	@for page in $(GENERATED_PAGES); do cp $(BUILD)/manual/$${page##*/} $$page || exit; done

lint-manual: $(FRESH_PAGES)
	@for page in $(GENERATED_PAGES); do diff -u $$page $(BUILD)/manual/$${page##*/} || \
		{ echo "$$page is out of date: run 'make manual'." >&2; exit 1; }; done
