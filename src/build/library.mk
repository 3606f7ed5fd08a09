# The libraries. A source is compiled once, once for each precision, or for each instruction set too.

PRECISIONS := s d c z
# The native kernel sets to build, beside the portable one.
KERNELS ?= $(ISAS)
ifneq ($(filter-out avx512 avx2 neon portable,$(KERNELS)),)
$(error KERNELS takes avx512, avx2, neon and portable, not '$(KERNELS)')
endif
BUILT_ISAS := $(filter portable $(KERNELS),$(ISAS))
FLAGS_avx512 := -mavx512f -mavx512dq -mavx512vl -mfma -mbmi2 -mtune=skylake-avx512 -mprefer-vector-width=512
FLAGS_avx2 := -mavx2 -mfma -mtune=haswell

TYPED_SOURCES := $(wildcard $(addsuffix /*.c,src/tile src/algo src/gpu/hybrid src/driver)) src/base/copy.c src/kernel/tables.c \
    src/kernel/openblas/tiles.c $(addprefix src/api/,factor.c solve.c mixed.c modify.c batch.c stored.c triangular.c fortran.c)
PLAIN_SOURCES := $(filter-out $(TYPED_SOURCES),\
    $(wildcard $(addsuffix /*.c,src/base src/kernel src/kernel/openblas src/team src/grid src/gpu src/fixed src/api)))
# Only the x86 sets ever choose pairs.
native_sources = $(filter-out $(if $(filter avx%,$(1)),,%/paired.c),$(wildcard src/kernel/native/*.c))

plain_objects = $(1:%.c=$(BUILD)/obj/%.o)
typed_objects = $(foreach p,$(PRECISIONS),$(1:%.c=$(BUILD)/obj/%.$(p).o))
OBJECTS := $(foreach isa,$(BUILT_ISAS),$(foreach p,$(PRECISIONS),$(patsubst %.c,$(BUILD)/obj/%.$(p).$(isa).o,$(call native_sources,$(isa))))) \
    $(call typed_objects,$(TYPED_SOURCES)) $(call plain_objects,$(PLAIN_SOURCES) $(SYSTEM_SOURCES))

WARNINGS := -Wall -Wextra -Wconversion $(if $(IS_CLANG),-Wno-enum-float-conversion) $(WERROR)
# No contraction: the kernels say where they want an FMA, so every compiler gives the same bits.
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -Iinclude -Isrc -fopenmp-simd -pthread -ffp-contract=off -fno-math-errno \
    $(addprefix -DWITHOUT_,$(filter-out $(BUILT_ISAS),$(ISAS)))
# Vector loads of structs that were just stored field by field would stall every small call.
# The kernels use every register: with GCC's default ordering and allocator, they spill.
TUNING := -fno-tree-slp-vectorize $(if $(IS_CLANG),-Wno-pass-failed,-fno-tree-ter -fira-algorithm=priority)
# Those with pairs have a few to spare, and there that allocator's extra moves cost 15%.
$(BUILD)/obj/src/kernel/native/paired.%.o: TUNING := $(filter-out -fira-%,$(TUNING))
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(SYSTEM_FLAGS) $(CPPFLAGS) $(CFLAGS) $(TUNING) -MMD -MP
COMPILE_STAMP := $(call stamp,compile,$(COMPILE) $(FLAGS_avx512) $(FLAGS_avx2) $(shell echo __VERSION__ | $(CC) -E -P -x c -))
$(COMPILE_STAMP): | $(LINK_STAMP)

# abspath would split a path at its blanks.
absolute = $(if $(filter /%,$(firstword $(1))),,$(CURDIR)/)$(1)

# The last place to look for libtchol_cuda.
$(BUILD)/obj/src/base/system/linux.o tidy/src/base/system/linux.o: LANGUAGE += -DINSTALLED_IN='"$(call absolute,$(LIBDIR))"'
$(BUILD)/obj/src/base/system/linux.o: $(call stamp,libdir,$(LIBDIR))

# Prints one short line for a step; V=1 shows the commands.
Q := $(if $(V),,@)
step = $(Q)mkdir -p $(@D) && echo '  $(1) $(@:$(BUILD)/%=%)' &&

# $(1): the object's suffix. $(2): its flags.
define object_rule
$(BUILD)/obj/%$(1).o: %.c $(COMPILE_STAMP)
	$$(call step,CC) $$(COMPILE) $(2) -c $$< -o $$@
endef
$(eval $(call object_rule,,))
$(foreach p,$(PRECISIONS),$(eval $(call object_rule,.$(p),-DPRECISION_$(p)))\
    $(foreach isa,$(ISAS),$(eval $(call object_rule,.$(p).$(isa),-DPRECISION_$(p) -DISA_$(isa) $(FLAGS_$(isa))))))

# That file includes no header of ours, so that it can be taken away alone.
$(BUILD)/obj/src/fixed/ipotrf.o: LANGUAGE += -include tchol.h -ffreestanding

NAMINGS := plain wide scipy scipywide
$(foreach p,$(PRECISIONS),$(foreach naming,$(NAMINGS),\
    $(eval $(call object_rule,.$(p).$(naming),-DPRECISION_$(p) -DNAMING_$(naming)))))
LAPACK_OBJECTS := $(foreach naming,$(NAMINGS),$(foreach names,fortran lapacke,\
    $(PRECISIONS:%=$(BUILD)/obj/src/lapack/$(names).%.$(naming).o))) \
    $(call plain_objects,src/lapack/caller.c src/lapack/host.c)

SHARED_LIBRARIES := libtchol libtchol_lapack
STATIC_LIBRARIES := libtchol libtchol_lapack
LIBTCHOL := $(BUILD)/$(call linked_name,libtchol)
WITH_TCHOL := $(LIBTCHOL) $(BESIDE)

$(BUILD)/$(call shared_file,libtchol_lapack): $(LAPACK_OBJECTS) | $(LIBTCHOL)
	$(call step,LD) $(LINK_SHARED) $^ $(WITH_TCHOL) $(LIBS)

$(BUILD)/$(call shared_file,libtchol): $(OBJECTS)
	$(call step,LD) $(LINK_SHARED) $(OWN_CALLS) $^ $(LIBS) $(BESIDE)

$(BUILD)/$(call linked_name,%): $(BUILD)/$(call shared_file,%)
	$(Q)$(call link_names,$*,$(BUILD))

$(BUILD)/libtchol.a: $(OBJECTS)
	$(call step,AR) $(ARCHIVE)

$(BUILD)/libtchol_lapack.a: $(LAPACK_OBJECTS)
	$(call step,AR) $(ARCHIVE)

all: $(foreach name,$(SHARED_LIBRARIES),$(BUILD)/$(call linked_name,$(name))) $(STATIC_LIBRARIES:%=$(BUILD)/%.a)
