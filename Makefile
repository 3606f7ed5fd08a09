# make            the libraries            make demo [MATRIX=file.mtx]   factor, check and time a matrix
# make deps       missing Debian packages  make test                     the test suite
# make install    [PREFIX= DESTDIR=]       make bench                    build/tchol-bench
# make uninstall, dist, clean              make plot [CSV=file.csv]      redraw the README's plot
# make lint, format               V=1 shows the commands; docs/install.md has the other variables

VERSION := $(shell sed -n 's/^.define TCHOL_VERSION "\(.*\)"/\1/p' include/tchol.h)
ABI := 0

BUILD ?= build
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
BINDIR ?= $(PREFIX)/bin
INCLUDEDIR ?= $(PREFIX)/include
CFLAGS ?= -O2
PKG_CONFIG ?= pkg-config

# These would break the arithmetic, or the renaming in the static libraries.
override CFLAGS := $(patsubst -Ofast,-O3,$(filter-out -ffast-math -ffinite-math-only -funsafe-math-optimizations -flto%,$(CFLAGS)))

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SUFFIXES:
.PHONY: all deps clean

# `make deps <goals>` installs first and then starts over, since the rules ask the compiler and pkg-config.
ifneq ($(filter deps deps-mpi,$(MAKECMDGOALS)),)
LATER_GOALS := $(filter-out deps deps-mpi,$(MAKECMDGOALS))
.PHONY: $(MAKECMDGOALS) installed
$(MAKECMDGOALS): installed
	@:
installed:
	@sh src/build/deps.sh $(filter deps deps-mpi,$(MAKECMDGOALS))
	$(if $(LATER_GOALS),@$(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) $(LATER_GOALS))
else
include src/build/system.mk src/build/flags.mk
include src/build/library.mk src/build/cuda.mk src/build/mpi.mk src/build/python.mk src/build/install.mk bench/bench.mk \
    tests/tests.mk src/build/lint.mk

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
endif
