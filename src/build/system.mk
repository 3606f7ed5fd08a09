# What the build does differently for each system and processor. The compiler says which they are.

KNOWN_MACROS := __linux__ __APPLE__ _WIN32 __x86_64__ __aarch64__ __clang__
TARGET := $(filter $(KNOWN_MACROS),$(shell $(CC) $(CFLAGS) -dM -E -x c - </dev/null))
IS_CLANG := $(filter __clang__,$(TARGET))
ISAS := $(if $(filter __x86_64__,$(TARGET)),avx512 avx2) $(if $(filter __aarch64__,$(TARGET)),neon) portable

# A cross compiler knows its own tools.
tool = $(shell $(CC) -print-prog-name=$(1))
NM ?= $(call tool,nm)
OBJCOPY ?= $(call tool,objcopy)
ifeq ($(origin AR),default)
AR = $(call tool,ar)
endif

# The global names that a rule's prerequisites define, and a pattern for those that a library exports.
DEFINED_NAMES = $(NM) -g --defined-only $^ | awk 'NF == 3 && $$3 !~ /^\./ { print $$3 }' | sort -u
EXPORTED := ^(tchol_|LAPACKE_)|^[a-z].*_$$

# Each object stays a member, so that a program links only what it calls. Names that are not exported get a prefix, so
# that they cannot collide with a program's.
ARCHIVE = $(DEFINED_NAMES) | grep -vE '$(EXPORTED)' | sed 's/.*/& tchol_internal_&/' >$(BUILD)/obj/$(@F).names && \
    rm -f $@ && $(AR) qcs $@ $^ && $(OBJCOPY) --redefine-syms=$(BUILD)/obj/$(@F).names $@

# Each system has, for a library $(1): shared_file, which holds it; loaded_name, which the loader looks for; and
# linked_name, which the linker does.

ifneq ($(filter _WIN32,$(TARGET)),)
SYSTEM := windows
SYSTEM_SOURCES := src/base/system/windows.c
# GCC spills vectors as if the stack were aligned for them, which on Windows it is not.
# MinGW's isnan and its kin convert to float in a branch that is never taken.
SYSTEM_FLAGS := $(if $(IS_CLANG),,-Xassembler -muse-unaligned-vector-move) -Wno-float-conversion
LIBS := -pthread
shared_file = $(1)-$(ABI).dll
loaded_name = $(shared_file)
linked_name = $(1).dll.a
SHARED_DIR = $(BINDIR)
# -static: of MinGW's own libraries, so that the DLL needs only Windows.
LINK_SHARED = { echo EXPORTS && $(DEFINED_NAMES) | grep -E '$(EXPORTED)'; } >$(BUILD)/obj/$(@F).def && \
    $(CC) -shared -static $(CFLAGS) $(LDFLAGS) $(BUILD)/obj/$(@F).def -Wl,--out-implib,$(@:-$(ABI).dll=.dll.a) -o $@
link_names = touch $(2)/$(linked_name)
install_names = install -m 644 $(BUILD)/$(linked_name) $(2)

else ifneq ($(filter __APPLE__,$(TARGET)),)
SYSTEM := macos
SYSTEM_SOURCES := src/base/system/macos.c src/base/system/posix.c
SYSTEM_FLAGS := -fvisibility=hidden
LIBS := -pthread
shared_file = $(1).$(ABI).dylib
loaded_name = $(shared_file)
linked_name = $(1).dylib
LINK_SHARED = $(CC) -dynamiclib $(CFLAGS) $(LDFLAGS) -Wl,-install_name,@rpath/$(@F),-current_version,$(VERSION) -o $@
BESIDE := -Wl,-rpath,@loader_path
link_names = ln -sf $(shared_file) $(2)/$(linked_name)
# There is no objcopy. A partial link makes hidden names local, and a program's -dead_strip drops what it does not call.
ARCHIVE = $(CC) $(CFLAGS) -r -nostdlib $^ -o $(BUILD)/obj/$(@F).o && rm -f $@ && $(AR) qcs $@ $(BUILD)/obj/$(@F).o

else
ifeq ($(filter __linux__,$(TARGET))$(filter clean dist format,$(MAKECMDGOALS)),)
$(error '$(CC)' is not a working C compiler for Linux, macOS or Windows)
endif
SYSTEM := linux
SYSTEM_SOURCES := src/base/system/linux.c src/base/system/posix.c
SYSTEM_FLAGS := -fPIC -fvisibility=hidden -fstack-clash-protection
LIBS := -pthread -ldl -lm
shared_file = $(1).so.$(VERSION)
loaded_name = $(1).so.$(ABI)
linked_name = $(1).so
# nodelete: a borrowed OpenMP team outlives a dlclose, and so must the fork handler that ends it.
LINK_SHARED = $(CC) -shared $(CFLAGS) $(LDFLAGS) -Wl,-soname,$(@F:.$(VERSION)=.$(ABI)),-z,nodelete -o $@
# The libraries find each other side by side, wherever they are installed or preloaded from.
BESIDE := -Wl,-rpath,'$$ORIGIN'
OWN_CALLS := -Wl,-Bsymbolic-functions
link_names = ln -sf $(shared_file) $(2)/$(loaded_name) && ln -sf $(loaded_name) $(2)/$(linked_name)
endif

SHARED_DIR ?= $(LIBDIR)
install_names ?= $(link_names)
