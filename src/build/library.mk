# The libraries. A source is compiled once, once for each precision, or for each instruction set too.

PRECISIONS := s d c z
MACHINE := $(shell $(CC) -dumpmachine)
ISAS := $(if $(filter x86_64%,$(MACHINE)),avx512 avx2) $(if $(filter aarch64%,$(MACHINE)),neon) portable
FLAGS_avx512 := -mavx512f -mavx512dq -mavx512vl -mfma -mbmi2 -mtune=skylake-avx512 -mprefer-vector-width=512
FLAGS_avx2 := -mavx2 -mfma -mtune=haswell

TYPED_SOURCES := $(wildcard $(addsuffix /*.c,src/tile src/algo src/gpu/hybrid src/driver)) src/base/copy.c src/kernel/tables.c \
    src/kernel/openblas/tiles.c $(addprefix src/api/,factor.c solve.c modify.c batch.c stored.c triangular.c)
PLAIN_SOURCES := $(filter-out $(TYPED_SOURCES),\
    $(wildcard $(addsuffix /*.c,src/base src/kernel src/kernel/openblas src/team src/grid src/gpu src/fixed src/api)))
# Only the x86 sets ever choose pairs.
native_sources = $(filter-out $(if $(filter avx%,$(1)),,%/paired.c),$(wildcard src/kernel/native/*.c))

plain_objects = $(1:%.c=$(BUILD)/obj/%.o)
typed_objects = $(foreach p,$(PRECISIONS),$(1:%.c=$(BUILD)/obj/%.$(p).o))
OBJECTS := $(foreach isa,$(ISAS),$(foreach p,$(PRECISIONS),$(patsubst %.c,$(BUILD)/obj/%.$(p).$(isa).o,$(call native_sources,$(isa))))) \
    $(call typed_objects,$(TYPED_SOURCES)) $(call plain_objects,$(PLAIN_SOURCES))

WARNINGS := -Wall -Wextra -Wconversion $(WERROR)
# No contraction: the kernels say where they want an FMA, so every compiler gives the same bits.
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -Iinclude -Isrc -fopenmp-simd -pthread -ffp-contract=off -fno-math-errno
# Vector loads of structs that were just stored field by field would stall every small call.
# The kernels use every register: with GCC's default ordering and allocator, they spill.
IS_CLANG := $(findstring clang,$(shell $(CC) --version))
TUNING := -fno-tree-slp-vectorize $(if $(IS_CLANG),-Wno-pass-failed,-fno-tree-ter -fira-algorithm=priority)
# Those with pairs have a few to spare, and there that allocator's extra moves cost 15%.
$(BUILD)/obj/src/kernel/native/paired.%.o: TUNING := $(filter-out -fira-%,$(TUNING))
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) -fPIC -fvisibility=hidden -fstack-clash-protection $(CPPFLAGS) $(CFLAGS) $(TUNING) -MMD -MP
LIBS := -pthread -ldl -lm
# nodelete: a borrowed OpenMP team outlives a dlclose, and so must the fork handler that ends it.
LINK_SHARED = $(CC) -shared $(CFLAGS) $(LDFLAGS) -Wl,-soname,$(@F:.$(VERSION)=.$(ABI)),-z,nodelete -o $@

# Prints one short line for a step; V=1 shows the commands.
Q := $(if $(V),,@)
step = $(Q)mkdir -p $(@D) && echo '  $(1) $(@:$(BUILD)/%=%)' &&

# $(1): the object's suffix. $(2): its flags.
define object_rule
$(BUILD)/obj/%$(1).o: %.c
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
# The libraries find each other side by side, wherever they are installed or preloaded from.
BESIDE := -Wl,-rpath,'$$ORIGIN'
WITH_TCHOL := -L$(BUILD) -ltchol $(BESIDE)

$(BUILD)/libtchol_lapack.so.$(VERSION): $(LAPACK_OBJECTS) | $(BUILD)/libtchol.so
	$(call step,LD) $(LINK_SHARED) $^ $(WITH_TCHOL) -ldl -lm

$(BUILD)/libtchol.so.$(VERSION): $(OBJECTS)
	$(call step,LD) $(LINK_SHARED) -Wl,-Bsymbolic-functions $^ $(LIBS) $(BESIDE)

$(BUILD)/%.so: $(BUILD)/%.so.$(VERSION)
	$(Q)ln -sf $(<F) $@.$(ABI) && ln -sf $(<F) $@

# One object whose internal names are local, so that they cannot collide with a program's.
$(BUILD)/libtchol.a: $(OBJECTS)
	$(call step,AR) $(CC) -r -nostdlib $^ -o $(BUILD)/obj/tchol.o
	$(Q)$(OBJCOPY) --localize-hidden $(BUILD)/obj/tchol.o && $(AR) rcs $@ $(BUILD)/obj/tchol.o

all: $(SHARED_LIBRARIES:%=$(BUILD)/%.so) $(BUILD)/libtchol.a
