# `make lint` and `make format`. A stamp under $(BUILD)/lint records each check that passed.

.PHONY: lint format lint-checks lint-includes lint-links

FILES ?= $(call find,src ui tests packaging,*.c) $(call find,src ui tests,*.h) .ci/run \
	packaging/completion/pmtop.bash \
	$(call find,scripts screenshots tests,*.py) $(call find,scripts screenshots tests,*.sh)
LINTED := $(patsubst ./%,%,$(FILES))
C_FILES := $(filter %.c %.h,$(LINTED))
PYTHON_FILES := $(filter %.py,$(LINTED))
SHELL_FILES := $(filter %.sh %.bash .ci/run,$(LINTED))
LINT := $(BUILD)/lint
stamps = $(patsubst %,$(LINT)/%.$1,$2)

lint:
	@scripts/packages.sh install build test lint
	@$(MAKE) $(PARALLEL) --keep-going --output-sync lint-checks
	@echo "Lint found nothing in $(words $(LINTED)) files."

format:
	@scripts/packages.sh install lint
	@$(if $(C_FILES),clang-format -i $(C_FILES))

lint-checks: $(call stamps,format,$(C_FILES)) $(call stamps,tidy,$(filter %.c,$(C_FILES))) \
	$(call stamps,flake8,$(PYTHON_FILES)) $(call stamps,shellcheck,$(SHELL_FILES)) \
	$(call stamps,mypy,$(filter-out tests/%,$(PYTHON_FILES))) lint-includes lint-links \
	$(if $(filter packaging/manual/%,$(LINTED)),lint-manual)
	@:

lint-includes:
	@$(PYTHON) scripts/check_includes.py $(filter src/% ui/%,$(C_FILES))

# Always every page, since a changed heading breaks the links of others.
lint-links:
	@$(PYTHON) scripts/check_links.py $(wildcard *.md) $(call find,docs screenshots,*.md) \
		$(call find,mk,*.mk) mk/help.txt $(LINTED)

LINT_FLAGS = $(LANGUAGE) $(if $(filter tests/%,$<),-Itests $(TEST_WARNINGS),$(WARNINGS)) -Werror

$(LINT)/flags: FORCE
	$(call remember,$(LANGUAGE) $(WARNINGS) $(TEST_WARNINGS))

$(LINT)/%.format: % .clang-format
	@mkdir -p $(@D); clang-format --dry-run --Werror $< && touch $@

# gcc finds some faults only while it optimises.
$(LINT)/%.tidy: % .clang-tidy tests/.clang-tidy $(LINT)/flags
	$(call step,LINT) status=0; \
		gcc $(LINT_FLAGS) -O2 -MMD -MP -MT $@ -MF $@.d -S -o /dev/null $< || status=1; \
		clang $(LINT_FLAGS) -fsyntax-only $< || status=1; \
		clang-tidy --quiet $< -- $(LANGUAGE) -Itests -w -fno-caret-diagnostics || status=1; \
		[ $$status = 0 ] && touch $@

$(LINT)/%.flake8: % .flake8
	@mkdir -p $(@D); flake8 $< && touch $@

$(LINT)/%.mypy: % .mypy.ini
	@mkdir -p $(@D); mypy --no-error-summary --cache-dir=$(LINT)/mypy-cache $< && touch $@

$(LINT)/%.shellcheck: %
	@mkdir -p $(@D); shellcheck $< && touch $@

-include $(call find,$(LINT),*.tidy.d)
