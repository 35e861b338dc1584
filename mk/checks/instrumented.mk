# The tests again, in builds of their own: under the sanitizers, and under gcov.

.PHONY: sanitize tsan coverage

# gcc's shared UBSan runtime ignores log_path when ASan is loaded beside it.
STATIC_RUNTIMES = $(if $(findstring clang,$(shell $(CC) --version)),,-static-libasan -static-libubsan)
ASAN_UBSAN := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined,float-cast-overflow \
	-fno-sanitize-recover=all

sanitize:
	@scripts/packages.sh install build sanitize
	@$(MAKE) test BUILD=$(BUILD)/sanitize INSTRUMENT='$(ASAN_UBSAN) $(STATIC_RUNTIMES)'

# Older TSan runtimes cannot start under the address randomization of newer kernels.
FIXED_ADDRESSES = $(shell setarch -R true 2>/dev/null && echo setarch -R)

tsan:
	@scripts/packages.sh install build sanitize
	@$(FIXED_ADDRESSES) $(MAKE) test BUILD=$(BUILD)/tsan INSTRUMENT='-O1 -g -fsanitize=thread'

coverage:
	@rm -f $(call find,$(BUILD)/coverage/obj,*.gcda)
	@$(MAKE) test BUILD=$(BUILD)/coverage INSTRUMENT='-O0 --coverage -fprofile-update=atomic'; \
		status=$$?; $(PYTHON) scripts/coverage.py $(BUILD)/coverage/obj $(SOURCES) && exit $$status
