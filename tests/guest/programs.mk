# The programs and modules of run.sh, built in the current folder. It gives ROOT, BUILD and MKL.

VPATH := $(ROOT)/tests/guest
SYSTEM := /usr/lib/$(shell gcc -dumpmachine)
CC := gcc
CFLAGS := -std=gnu11 -D_GNU_SOURCE -O2 -g -fPIC -Wall -Wextra -Werror -I$(ROOT)/include
STEPS := main.o process.o observe.o integers.o
PROGRAM = $(CC) -rdynamic -Wl,--no-as-needed $^ -o $@ -pthread -ldl -lm
MODULE = $(CC) -shared -Wl,--no-as-needed $^ -o $@
ARCHIVE := $(BUILD)/libtchol.a -pthread -ldl -lm $(LDLIBS)

# $(call from,FOLDER,FILE...) links those very files, whatever the system's default is.
from = -L$(1) -Wl,-rpath,$(1) $(addprefix -l:,$(2))
mkl = $(call from,$(MKL),$(notdir $(foreach name,$(1),$(firstword $(wildcard $(MKL)/lib$(name).so*)))))
THREADED_MKL = $(call mkl,mkl_intel_lp64 mkl_intel_thread mkl_core iomp5)
LAPACK_32 := $(call from,$(SYSTEM)/openblas-pthread,liblapack.so.3)
LAPACK_64 := $(call from,$(SYSTEM)/openblas64-pthread,liblapack64.so.3)

all: plain gomp libomp openblas-pthread openblas-openmp gomp.so call32.so call64.so tail32.so tail64.so plugin.so \
    pocon-static pocon-64 wide/libopenblas.so.0 no-lapack/libopenblas.so.0 $(if $(MKL),iomp5 mkl mkl-rt mkl.so)

openmp.o: CFLAGS += -fopenmp
openmp-clang.o: openmp.c
	clang $(CFLAGS) -fopenmp -c $< -o $@
forward.o: CFLAGS += -fno-optimize-sibling-calls
tail.o: forward.c
	$(CC) $(CFLAGS) -c $< -o $@
	test "$$(objdump -dr $@ | grep -cE '\s(call|bl)\s')" -eq 0

plain: $(STEPS)
	$(PROGRAM)
gomp: $(STEPS) openmp.o
	$(PROGRAM) -fopenmp
libomp: $(STEPS) openmp-clang.o
	clang -rdynamic $^ -o $@ -fopenmp -ldl -lm
iomp5: $(STEPS) openmp-clang.o
	$(PROGRAM) $(call mkl,iomp5)
openblas-%: $(STEPS) multiply.o
	$(PROGRAM) $(call from,$(SYSTEM)/$@,libopenblas.so.0)
mkl: $(STEPS) multiply.o
	$(PROGRAM) $(THREADED_MKL)
mkl-rt: $(STEPS) multiply.o
	$(PROGRAM) $(call mkl,mkl_rt)
pocon-static: pocon.o
	$(CC) -static $^ -o $@ $(ARCHIVE) 2>$@.log || { cat $@.log; false; } # glibc warns of dlopen
pocon-64: pocon.o
	$(PROGRAM) $(call from,$(SYSTEM)/openblas64-pthread,libopenblas64.so.0) $(call from,$(BUILD),libtchol.so)

gomp.so: openmp.o
	$(MODULE) -fopenmp
mkl.so: multiply.o
	$(MODULE) $(THREADED_MKL)
call%.so: forward.o
	$(MODULE) $(LAPACK_$*)
tail%.so: tail.o
	$(MODULE) $(LAPACK_$*)
plugin.so: plugin.o
	$(MODULE) $(ARCHIVE)

wide/libopenblas.so.0:
	mkdir -p $(@D) && ln -s $(SYSTEM)/openblas64-pthread/libopenblas64.so.0 $@
no-lapack/libopenblas.so.0: no_lapack.o
	mkdir -p $(@D) && $(MODULE) $(call from,$(SYSTEM)/blas,libblas.so.3)
