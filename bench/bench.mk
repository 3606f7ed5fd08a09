# tchol-bench, and what is made with it.

.PHONY: bench demo plot

BENCH_SOURCES := $(filter-out bench/peak.c,$(wildcard bench/*.c))
BENCH_OBJECTS := $(call plain_objects,$(BENCH_SOURCES)) $(ISAS:%=$(BUILD)/obj/bench/peak.d.%.o)
EIGEN_CFLAGS = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags eigen3))
CSV ?= docs/results/potrf.csv

# It links no library under test: each is loaded in a process of its own.
$(BUILD)/tchol-bench: $(BENCH_OBJECTS) | $(BUILD)/libtchol.so $(BUILD)/libtchol_lapack.so $(BUILD)/tchol-model
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) $^ -lz -ldl -lm -o $@

# The model has the library's objects, with its clock between them and their threads.
MODEL_OBJECTS := $(call plain_objects,bench/model/main.c bench/model/clock.c) $(BUILD)/obj/bench/model/traffic.d.o
MORE_OBJECTS += $(MODEL_OBJECTS)
MODEL_WRAPS := $(addprefix -Xlinker --wrap=,$(addprefix tchol_private_,grid_run team_for workspace_take_block) $(ISAS:%=d_%))
$(BUILD)/tchol-model: $(MODEL_OBJECTS) $(filter-out %/bench/main.o %/bench/market.o,$(BENCH_OBJECTS)) $(OBJECTS)
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) -rdynamic $(MODEL_WRAPS) $^ $(LIBS) -o $@

$(BUILD)/tchol-accuracy: $(call plain_objects,bench/accuracy/main.c bench/market.c bench/util.c) | $(BUILD)/libtchol.so
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(WITH_TCHOL) -lz -lm -o $@
MORE_OBJECTS += $(call plain_objects,bench/accuracy/main.c)

bench: all $(BUILD)/tchol-bench $(BUILD)/tchol-accuracy

# Eigen is a header library, so to be a peer it needs compiling, for this very CPU.
$(BUILD)/peer-eigen.so: bench/peers/eigen.cpp
	$(call step,CXX) $(CXX) -O3 -march=native -DNDEBUG -shared -fPIC $(EIGEN_CFLAGS) $< -o $@

export MATRIX
demo: $(BUILD)/tchol-bench
	@echo; $< --threads $$(nproc) $(if $(MATRIX),--matrix "$$MATRIX",--demo)

plot:
	@command -v gnuplot >/dev/null || sh src/build/deps.sh gnuplot-nox
	gnuplot -c bench/plot.gp "$(CSV)" docs/potrf.svg
