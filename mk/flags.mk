# Compiler flags, and the helpers that the other pieces share.

# $(call find,FOLDERS,PATTERN): the matching files at any depth.
find = $(sort $(foreach entry,$(wildcard $(addsuffix /*,$1)),\
	$(if $(wildcard $(entry)/.),$(call find,$(entry),$2),$(filter $(subst *,%,$2),$(entry)))))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$1)
quote = '$(subst ','\'',$1)'
# $(call only,FILES): those whose path holds $(ONLY); all of them when it is not set.
only = $(if $(ONLY),$(strip $(foreach file,$1,$(if $(findstring $(ONLY),$(file)),$(file)))),$1)
# Starts a recipe line that makes $@.
step = $(if $(V),,@printf '  %-6s %s\n' $1 $(patsubst $(BUILD)/%,%,$@);) mkdir -p $(@D);
# $(call remember,TEXT): a recipe that touches $@ only when TEXT differs from the last run's.
remember = @mkdir -p $(@D); printf '%s\n' $(call quote,$1) | cmp -s - $@ || \
	printf '%s\n' $(call quote,$1) >$@
# For a second pass of make, after packages were installed or with other flags.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

WARNINGS := -Wall -Wextra -Wconversion -Wsign-conversion -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wold-style-definition -Wformat=2 -Wcast-qual -Wvla -Wwrite-strings \
	-Wundef -Wpointer-arith -Wimplicit-fallthrough -Werror=implicit-function-declaration
TEST_WARNINGS := -Wall -Wextra -Wno-unused-parameter -Werror=implicit-function-declaration

LIBRARY_CFLAGS := $(shell $(PKG_CONFIG) --cflags ncursesw jansson 2>/dev/null)
LIBRARIES := $(shell $(PKG_CONFIG) --libs ncursesw jansson 2>/dev/null || \
	echo -lncursesw -ljansson) -liberty -ldl -lm

LANGUAGE := -std=gnu11 -D_GNU_SOURCE -DPMTOP_VERSION='"$(VERSION)"' -Isrc -Iui $(LIBRARY_CFLAGS)
# INSTRUMENT holds the flags of a sanitizer, coverage or fuzzing build.
COMPILE = $(CC) $(LANGUAGE) -pthread $(CPPFLAGS) $(CFLAGS) $(INSTRUMENT)
LINK = $(CC) -pthread $(CFLAGS) $(INSTRUMENT) -Wl,--as-needed $(LDFLAGS)

FLAGS_STAMP := $(BUILD)/flags
$(FLAGS_STAMP): FORCE | $(BUILD)/libraries-found
	$(call remember,$(COMPILE) $(WARNINGS) $(TEST_WARNINGS) $(LINK) $(LIBRARIES) $(LDLIBS))

$(BUILD)/libraries-found:
	@CC=$(call quote,$(CC) $(LIBRARY_CFLAGS) $(CPPFLAGS) $(CFLAGS)) scripts/packages.sh check build
	@mkdir -p $(@D); touch $@
