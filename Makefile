# pmtop. `make help` lists the targets; the pieces are in mk/.
# Sources are found by wildcard: a new file needs no change here.

VERSION := 1.1.0

BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
PYTHON ?= python3
JOBS ?= $(shell nproc)

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.PHONY: all help clean FORCE

all: $(BUILD)/pmtop

include mk/flags.mk
include mk/program.mk
include mk/install.mk
include mk/tests.mk
include $(wildcard mk/checks/*.mk)

help:
	@cat mk/help.txt

clean:
	rm -rf $(BUILD)

-include $(call find,$(BUILD)/obj,*.d)
