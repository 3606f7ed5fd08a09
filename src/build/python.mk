# make python: the libraries of the Python package, into the folder PYTHON_PACKAGE. pip runs it; see pyproject.toml.

PYTHON ?= python3
PYTHON_PACKAGE ?= $(BUILD)/python

.PHONY: python python-objects

PYTHON_TYPED := src/python/job.c src/python/passes.c
PYTHON_PLAIN := $(filter-out $(PYTHON_TYPED),$(wildcard src/python/*.c))
PYTHON_OBJECTS := $(call typed_objects,$(PYTHON_TYPED)) $(call plain_objects,$(PYTHON_PLAIN))
MORE_OBJECTS += $(PYTHON_OBJECTS)
python-objects: $(PYTHON_OBJECTS)

# Python is asked only when one of these is compiled. With the stable ABI, an object serves every version.
PYTHON_INCLUDES = $(shell "$(PYTHON)" -c 'import numpy, shlex, sysconfig; \
    print(shlex.join(["-isystem", sysconfig.get_path("include"), "-isystem", numpy.get_include()]))')
$(call plain_objects,$(PYTHON_PLAIN)) $(PYTHON_PLAIN:%.c=tidy/%.o): private LANGUAGE += $(PYTHON_INCLUDES)

# The old kind of run path comes before LD_LIBRARY_PATH, so another libtchol there is not taken for the package's.
EXTENSION_linux := -shared -Wl,--disable-new-dtags
EXTENSION_macos := -bundle -undefined dynamic_lookup

$(BUILD)/_core.abi3.so: $(PYTHON_OBJECTS) | $(LIBTCHOL)
	$(call step,LD) $(CC) $(EXTENSION_$(SYSTEM)) $(CFLAGS) $(LDFLAGS) $^ $(WITH_TCHOL) -lm -o $@

ifeq ($(EXTENSION_$(SYSTEM)),)
python:
	@echo "the Python package cannot be built for $(SYSTEM)" && exit 1
else
# Only Linux's loader can put the drop-in in place of a wheel's own LAPACK.
PYTHON_LIBRARIES := libtchol $(if $(filter linux,$(SYSTEM)),libtchol_lapack)

# A wheel holds no links, so each library goes in under the name that the loader asks for.
python: $(BUILD)/_core.abi3.so $(foreach name,$(PYTHON_LIBRARIES),$(BUILD)/$(call linked_name,$(name)))
	$(Q)mkdir -p "$(PYTHON_PACKAGE)"
	$(Q)install -m 755 $< $(foreach name,$(PYTHON_LIBRARIES),$(BUILD)/$(call loaded_name,$(name))) "$(PYTHON_PACKAGE)"
endif
