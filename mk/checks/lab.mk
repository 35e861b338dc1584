# The lab: pmtop on a kernel's PMU driver in an emulated arm64 machine, and the unit tests on
# big-endian s390x. docs/development/testing.md describes it.

.PHONY: lab lab-downloads lab-arm64 lab-s390x

LAB_CFLAGS ?= -O2
LAB_LIBRARIES := libc6 libgcc-s1 libpfm4 libpfm4-dev libjansson4 libjansson-dev libncurses-dev \
	libncursesw6 libtinfo6 libcmocka0 libcmocka-dev libdw1 libdw-dev libelf1 libelf-dev zlib1g \
	zlib1g-dev liblzma5 libbz2-1.0 libiberty-dev

lab:
	@scripts/packages.sh install build test lab
	@$(MAKE) $(PARALLEL) driven-programs lab-arm64 lab-s390x
	@PMTOP_LAB_CACHE=$(CACHE) $(RUN_TESTS) --timeout=1200 --unit-build=$(BUILD)/s390x \
		--emulator='qemu-s390x -L $(CACHE)/libraries-s390x' tests/lab $(UNIT_SOURCES)

lab-downloads:
	@scripts/unpack-packages.sh alone arm64 $(CACHE)/libraries-arm64 $(LAB_LIBRARIES)
	@scripts/unpack-packages.sh alone s390x $(CACHE)/libraries-s390x $(LAB_LIBRARIES)
	@scripts/unpack-packages.sh alone arm64 $(CACHE)/guest-tools busybox-static ncurses-base libc-bin
	@scripts/unpack-packages.sh with-dependencies arm64 $(CACHE)/guest-perf linux-perf
	@scripts/unpack-packages.sh kernel arm64 $(CACHE)/linux-6.1 linux-image-cloud-arm64
	@scripts/unpack-packages.sh kernel arm64 $(CACHE)/linux-6.12 linux-image-6.12-cloud-arm64

# $(call cross,ARCH,TRIPLET): the variables of a build against that architecture's libraries.
cross = $(call cross_from,$(CACHE)/libraries-$1,$2) BUILD=$(BUILD)/$1
cross_from = CC='$(strip $(filter ccache,$(CC)) $2-gcc)' AR=$2-ar CFLAGS='$(LAB_CFLAGS)' \
	CPPFLAGS='-isystem $1/usr/include' LDFLAGS='-L$1/usr/lib/$2 -L$1/lib/$2' \
	PKG_CONFIG='PKG_CONFIG_SYSROOT_DIR=$1 PKG_CONFIG_LIBDIR=$1/usr/lib/$2/pkgconfig $(PKG_CONFIG)'

lab-arm64: lab-downloads
	@$(MAKE) $(call cross,arm64,aarch64-linux-gnu) $(BUILD)/arm64/pmtop workloads

lab-s390x: lab-downloads
	@$(MAKE) $(call cross,s390x,s390x-linux-gnu) unit-tests
