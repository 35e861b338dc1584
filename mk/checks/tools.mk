# The programs of tests/tools, through which Python tests look inside the library.

driven-programs: $(call programs,tests/tools/*.c)

$(BUILD)/tests/tools/%: $(BUILD)/obj/tests/tools/%.o $(LIBRARY)
	$(call link)
