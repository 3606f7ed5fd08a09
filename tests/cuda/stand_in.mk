# The stand-in for CUDA's libraries. They have the toolkit's own sonames, so LD_LIBRARY_PATH puts them in its place.

.PHONY: stand-in

STAND_IN := $(BUILD)/stand-in
stand_in_sources = $(addprefix tests/cuda/,$(1))
DRIVER_OBJECTS := $(call plain_objects,$(call stand_in_sources,driver.c memory.c streams.c))
RUNTIME_OBJECTS := $(call plain_objects,$(wildcard tests/cuda/runtime_*.c) tests/cuda/block.c) $(call typed_objects,tests/cuda/leaf.c)
CUBLAS_OBJECTS := $(call plain_objects,tests/cuda/blas_handles.c) $(call typed_objects,tests/cuda/blas_operations.c)
SOLVER_OBJECTS := $(call plain_objects,tests/cuda/solver.c)
STAND_IN_OBJECTS := $(DRIVER_OBJECTS) $(RUNTIME_OBJECTS) $(CUBLAS_OBJECTS) $(SOLVER_OBJECTS)
REFUSALS_OBJECT := $(call plain_objects,tests/cuda/refusals.c)
MORE_OBJECTS += $(STAND_IN_OBJECTS) $(REFUSALS_OBJECT)

# Homebrew keeps OpenBLAS off pkg-config's path, and Fedora may have no entry for it.
ask_openblas = PKG_CONFIG_PATH="$$PKG_CONFIG_PATH:$$HOMEBREW_PREFIX/opt/openblas/lib/pkgconfig" $(PKG_CONFIG) $(1) openblas 2>/dev/null
OPENBLAS_CFLAGS ?= $(patsubst -I%,-isystem %,$(shell $(call ask_openblas,--cflags-only-I) || echo -I/usr/include/openblas))
OPENBLAS_LIBS ?= $(shell $(call ask_openblas,--libs) || echo -lopenblas)
$(BUILD)/obj/tests/cuda/%.o: LANGUAGE += $(CUDA_INCLUDES)
$(CUBLAS_OBJECTS) $(patsubst $(BUILD)/obj/%,tidy/%,$(CUBLAS_OBJECTS)): LANGUAGE += $(OPENBLAS_CFLAGS)
$(STAND_IN_OBJECTS): TUNING += -fvisibility=default

# The toolkit versions each symbol by its library's soname.
LINK_STAND_IN = soname=$$(objdump -p "$$($(CC) -B$(CUDA_HOME)/lib64 -print-file-name=$(@F))" | sed -n 's/^ *SONAME *//p') && \
    ln -sf $(@F) $(@D)/$$soname && \
    $(CC) -shared $(CFLAGS) $(LDFLAGS) -Wl,-soname,$$soname,--default-symver,-z,now $(BESIDE) $^ -o $@

$(STAND_IN)/libcuda.so.1: $(DRIVER_OBJECTS)
	$(call step,LD) $(CC) -shared $(CFLAGS) $(LDFLAGS) -Wl,-soname,$(@F) $^ -o $@

$(STAND_IN)/libcudart.so: $(RUNTIME_OBJECTS) $(STAND_IN)/libcuda.so.1
	$(call step,LD) $(LINK_STAND_IN) -lm

$(STAND_IN)/libcublas.so: $(CUBLAS_OBJECTS) $(STAND_IN)/libcuda.so.1
	$(call step,LD) $(LINK_STAND_IN) $(OPENBLAS_LIBS)

$(STAND_IN)/libcusolver.so: $(SOLVER_OBJECTS) $(STAND_IN)/libcuda.so.1
	$(call step,LD) $(LINK_STAND_IN) $(OPENBLAS_LIBS)

$(STAND_IN)/refusals: $(REFUSALS_OBJECT) $(addprefix $(STAND_IN)/,libcudart.so libcublas.so libcuda.so.1)
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(BESIDE) -o $@

stand-in: $(addprefix $(STAND_IN)/,libcudart.so libcublas.so libcusolver.so)
