# make lint: formatting and static analysis of all code. make format rewrites the formatting.

.PHONY: lint format

ALL_CODE = $(shell find include src bench tests docs -name '*.[ch]' -o -name '*.cpp' -o -name '*.cu')
SCRIPTS = .ci/run $(shell find .ci src bench tests docs -name '*.sh')
PYTHON_CODE = $(shell find src bench tests docs -name '*.py')

# Each object stands for a way to compile a source. One real and one complex precision see every line. The kernels are
# slow to analyse, so there each of the two takes one instruction set, and one file sees every set's header.
KERNEL_OBJECTS = $(filter $(BUILD)/obj/src/kernel/native/%,$(OBJECTS))
TIDY_KERNELS = $(filter %.d.$(firstword $(ISAS)).o %.c.$(firstword $(word 2,$(ISAS)) $(ISAS)).o \
    $(foreach isa,$(ISAS),%/pack.d.$(isa).o %/pack.c.$(isa).o),$(KERNEL_OBJECTS))
TIDY = $(patsubst $(BUILD)/obj/%.o,tidy/%.o,$(filter-out $(foreach p,s z,%.$(p).o $(addprefix %.$(p).,$(ISAS:=.o) $(NAMINGS:=.o))),\
    $(filter-out $(KERNEL_OBJECTS),$(OBJECTS)) $(TIDY_KERNELS) $(LAPACK_OBJECTS) $(BENCH_OBJECTS) $(TEST_OBJECTS) $(MORE_OBJECTS)))
tidy_words = $(subst ., ,$(notdir $*))

tidy/%.o:
	$(Q)clang-tidy --quiet $(dir $*)$(word 1,$(tidy_words)).c -- $(LANGUAGE) -Itests $(TEST_CFLAGS) $(MORE_INCLUDES) \
	    $(addprefix -DPRECISION_,$(word 2,$(tidy_words))) $(foreach v,$(word 3,$(tidy_words)),-DISA_$(v) -DNAMING_$(v) $(FLAGS_$(v))) \
	    -fno-caret-diagnostics

lint: $(TIDY)
	sh src/build/layers.sh
	clang-tidy --quiet $(wildcard docs/examples/*.c docs/examples/*/*.c) -- -Iinclude $(MORE_INCLUDES) -fno-caret-diagnostics
	clang-tidy --quiet $(wildcard docs/examples/*.cpp) -- -Iinclude -fno-caret-diagnostics
	clang-tidy --quiet --checks=-clang-analyzer-* bench/peers/eigen.cpp -- $(EIGEN_CFLAGS) -fno-caret-diagnostics
	clang-format --dry-run --Werror $(ALL_CODE)
	shellcheck $(SCRIPTS)
	$(if $(PYTHON_CODE),ruff check --no-cache --line-length 120 $(PYTHON_CODE))
	$(if $(PYTHON_CODE),mypy --strict --cache-dir /dev/null $(filter-out tests/%,$(PYTHON_CODE)))

format:
	clang-format -i $(ALL_CODE)
