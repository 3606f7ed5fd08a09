# The tests. Those in typed/ are compiled for each precision.

.PHONY: test test-cuda test-cuda-stand-in test-install test-fortran

TEST_CFLAGS ?= $(shell $(PKG_CONFIG) --cflags check jansson)
TEST_LIBS ?= $(shell $(PKG_CONFIG) --libs check jansson)
TEST_SOURCES := $(wildcard tests/*.c) tests/cuda/test_model.c tests/system/$(SYSTEM).c
TYPED_TEST_SOURCES := $(wildcard tests/typed/*.c) tests/cuda/test_faults.c
TEST_OBJECTS := $(call plain_objects,$(filter-out $(TESTS_LEFT_OUT),$(TEST_SOURCES))) \
    $(call typed_objects,$(filter-out $(TESTS_LEFT_OUT),$(TYPED_TEST_SOURCES)))
TEST_EXPORTS_linux := -Wl,--export-dynamic-symbol=xerbla_,--export-dynamic-symbol=LAPACKE_xerbla
TEST_EXPORTS_windows := -Wl,--export-all-symbols
MORE_OBJECTS += $(call plain_objects,$(wildcard tests/guest/*.c) tests/system/loaded.c)
$(BUILD)/obj/tests/%.o: WARNINGS := -Wall -Wextra $(WERROR)
$(BUILD)/obj/tests/%.o: LANGUAGE += -Itests -Itests/system/$(SYSTEM) $(TEST_CFLAGS)
$(TEST_OBJECTS): $(call stamp,tests,$(value TEST_CFLAGS) $(value TEST_LIBS))

# --wrap lets a test count the library's allocations or fail them, and delay its tasks.
LINK_TESTS = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--wrap=system_allocate,--wrap=malloc \
    -Wl,--wrap=tchol_private_grid_run,--wrap=tchol_private_kernel_set_adds_freely $^ $(TEST_LIBS) $(LIBS) -o $@

$(BUILD)/tchol-test: $(TEST_OBJECTS) $(LAPACK_OBJECTS) $(OBJECTS) $(call plain_objects,src/gpu/cuda/link.c)
	$(call step,LD) $(LINK_TESTS) $(TEST_EXPORTS_$(SYSTEM))

# The examples are built as the docs say: standard C or C++, against the shared library.
EXAMPLES := $(patsubst docs/%,$(BUILD)/%,$(basename $(wildcard docs/examples/*.c docs/examples/*.cpp)))
EXAMPLE_FLAGS = -pedantic -Wall -Wextra -Iinclude $(CFLAGS) $< $(LDFLAGS) -L$(BUILD) -Wl,-rpath,'$$ORIGIN/..' -ltchol -lm -o $@

$(BUILD)/examples/%: docs/examples/%.c $(BUILD)/libtchol.so
	$(call step,CC) $(CC) -std=c99 $(EXAMPLE_FLAGS)

$(BUILD)/examples/%: docs/examples/%.cpp $(BUILD)/libtchol.so
	$(call step,CXX) $(CXX) -std=c++11 $(EXAMPLE_FLAGS)

test: all $(BUILD)/tchol-test $(BUILD)/tchol-bench $(EXAMPLES)
	$(BUILD)/tchol-test

# The hybrid's tests, on the real GPU or on the stand-in for CUDA's libraries.
test-cuda: needs-cuda all $(BUILD)/tchol-test
	TCHOL_TEST_GPU=real CK_INCLUDE_TAGS=gpu LD_LIBRARY_PATH="$(BUILD):$$LD_LIBRARY_PATH" $(BUILD)/tchol-test

test-cuda-stand-in: needs-cuda all $(BUILD)/tchol-test $(if $(HAS_CUDA),stand-in $(STAND_IN)/refusals)
	$(STAND_IN)/refusals
	sh tests/cuda/run.sh $(BUILD) $(BUILD)/tchol-test

test-install:
	sh tests/install.sh

test-fortran: $(LIBTCHOL)
	sh tests/fortran/run.sh $(BUILD)
