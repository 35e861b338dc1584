# The program. All but main() goes into an archive, which the tests link too.

SOURCES := $(call find,src ui,*.c)
DATA_FILES := $(call find,config events,*)
LIBRARY := $(BUILD)/libpmtop.a
LIBRARY_OBJECTS := $(call objects,$(filter-out ui/main.c,$(SOURCES))) $(BUILD)/obj/embedded.o

# Appending (q) keeps objects of different folders that have the same name.
archive = $(call step,AR) rm -f $@; $(AR) qcs $@ $(filter %.o,$^)
link = $(call step,LINK) $(LINK) -o $@ $(filter %.o %.a,$^) $1 $(LIBRARIES) $(LDLIBS)

$(BUILD)/pmtop: $(call objects,ui/main.c) $(LIBRARY)
	$(call link)

$(LIBRARY): $(LIBRARY_OBJECTS) $(BUILD)/sources.list
	$(archive)

$(BUILD)/obj/%.o: %.c $(FLAGS_STAMP)
	$(call step,CC) $(COMPILE) $(WARNINGS) -MMD -MP -c -o $@ $<

# Link-time optimisation would part the table from the assembler labels that it points to.
$(BUILD)/obj/embedded.o: $(BUILD)/embedded.c src/base/files/embedded.h $(FLAGS_STAMP)
	$(call step,CC) $(COMPILE) -fno-lto -c -o $@ $<

$(BUILD)/embedded.c: scripts/embed.sh $(DATA_FILES) $(BUILD)/data.list
	$(call step,EMBED) scripts/embed.sh $(DATA_FILES) >$@

# The lists make a removed file count as a change.
$(BUILD)/sources.list: FORCE
	$(call remember,$(SOURCES) $(TEST_LIBRARY_SOURCES))

$(BUILD)/data.list: FORCE
	$(call remember,$(DATA_FILES))

.PHONY: run

run:
	@scripts/packages.sh install build
	@$(MAKE) $(PARALLEL) all
	@scripts/run.sh $(BUILD)/pmtop $(ARGS)
