# libtchol_mpi if there is an MPI, and libtchol_scalapack if there is also a ScaLAPACK for it.
# MPICC chooses the MPI; MPICC= builds without.

MPICC ?= $(if $(filter linux,$(SYSTEM)),mpicc)
MPI_FLAGS := $(if $(MPICC),$(shell $(MPICC) -show 2>/dev/null))

.PHONY: test-mpi bench-mpi needs-scalapack

needs-scalapack:
	@test -n "$(SCALAPACK_LIBS)" || { echo "no ScaLAPACK was found for $(MPICC); set SCALAPACK_LIBS" && exit 1; }

ifneq ($(wildcard $(patsubst -I%,%/mpi.h,$(filter -I%,$(MPI_FLAGS)))),)
comma := ,
MPI_INCLUDES := $(patsubst -I%,-isystem %,$(filter -I%,$(MPI_FLAGS)))
MPI_LIBS := $(filter -L% -l% -Wl$(comma)-rpath% -Wl$(comma)/%,$(MPI_FLAGS))
MPI_FLAVOUR := $(if $(findstring mpich,$(MPI_FLAGS)),mpich,openmpi)
# By its file, since Debian's pkg-config entries bring in the default MPI, which may be the other one.
SCALAPACK_LIBS ?= $(firstword $(foreach name,scalapack-$(MPI_FLAVOUR) scalapack,\
    $(if $(wildcard $(shell $(CC) -print-file-name=lib$(name).so)),-l$(name))))

MPI_OBJECTS := $(call plain_objects,src/mpi/layout.c src/mpi/threads.c) \
    $(call typed_objects,$(addprefix src/mpi/,network.c potrf.c potrf_mail.c potrs.c api.c))
SCALAPACK_OBJECTS := $(call typed_objects,src/mpi/scalapack.c)
MPI_TEST_OBJECTS := $(call plain_objects,tests/mpi/watch.c) $(call typed_objects,tests/mpi/test_ranks.c)
SCALAPACK_USERS := $(call plain_objects,tests/mpi/test_scalapack.c bench/mpi/main.c)
ALL_MPI_OBJECTS := $(MPI_OBJECTS) $(SCALAPACK_OBJECTS) $(MPI_TEST_OBJECTS) $(SCALAPACK_USERS)
$(ALL_MPI_OBJECTS): LANGUAGE += $(MPI_INCLUDES)
$(ALL_MPI_OBJECTS): $(call stamp,mpi,$(MPI_FLAGS) $(SCALAPACK_LIBS))
$(MPI_OBJECTS): LANGUAGE += -DOUTSIDE_LIBTCHOL
MORE_OBJECTS += $(ALL_MPI_OBJECTS)
MORE_INCLUDES += $(MPI_INCLUDES)

$(BUILD)/libtchol_mpi.so.$(VERSION): $(MPI_OBJECTS) | $(BUILD)/libtchol.so
	$(call step,LD) $(LINK_SHARED) $^ $(WITH_TCHOL) $(MPI_LIBS) -lm

$(BUILD)/libtchol_scalapack.so.$(VERSION): $(SCALAPACK_OBJECTS) | $(BUILD)/libtchol_mpi.so
	$(call step,LD) $(LINK_SHARED) $^ $(WITH_TCHOL) $(BUILD)/libtchol_mpi.so $(SCALAPACK_LIBS) $(MPI_LIBS) -ldl

MPI_LIBRARIES := libtchol_mpi $(if $(SCALAPACK_LIBS),libtchol_scalapack)
SHARED_LIBRARIES += $(MPI_LIBRARIES)
HEADERS += include/tchol_mpi.h
all: $(MPI_LIBRARIES:%=$(BUILD)/%.so)

$(BUILD)/tchol-test-mpi: $(MPI_TEST_OBJECTS) $(call plain_objects,tests/harness.c tests/system/linux.c tests/delays.c tests/mpi/test_scalapack.c) \
    $(call typed_objects,tests/typed/matrix.c) $(MPI_OBJECTS) $(SCALAPACK_OBJECTS) $(OBJECTS)
	$(call step,LD) $(LINK_TESTS) $(SCALAPACK_LIBS) $(MPI_LIBS)

$(BUILD)/tchol-bench-mpi: $(call plain_objects,bench/mpi/main.c bench/util.c) | $(BUILD)/libtchol_scalapack.so
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(BESIDE) $(SCALAPACK_LIBS) $(MPI_LIBS) -ldl -lm -o $@

$(BUILD)/examples/mpi/%: docs/examples/mpi/%.c $(BUILD)/libtchol_mpi.so
	$(call step,CC) $(CC) -std=c99 $(MPI_INCLUDES) $(EXAMPLE_FLAGS) -Wl,-rpath,'$$ORIGIN/../..' -ltchol_mpi $(MPI_LIBS)

bench-mpi: all $(BUILD)/tchol-bench-mpi

test-mpi: all $(BUILD)/tchol-test-mpi $(BUILD)/examples/mpi/solve
	sh tests/mpi/run.sh $(BUILD) $(MPI_FLAVOUR)
else
test-mpi bench-mpi:
	@echo "$@: no MPI was found. Run 'make deps-mpi', or set MPICC." && exit 1
endif
