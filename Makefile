# make            build/spgpu, with the GPU back ends if nvcc is found
# make mpi        build/spgpu-mpi, on Open MPI or MPICH
# make setup ...  first install the Debian or Ubuntu packages that the other goals need
# make demo       multiply two small matrices
# make install    into PREFIX, below DESTDIR; `make mpi install` adds spgpu-mpi; uninstall undoes it
# make dist, deb  a tarball of the last commit, or a Debian package, in build/
# make test       run the tests; those that need a GPU skip without one
# make coverage   the lines of src/ and cli/ that the tests reach without a GPU
# make fuzz       fuzz the readers for FUZZ_SECONDS
# make lint       run the formatters' checks and the linters; format applies the former
# make manual     bring the manual's lists of options up to date
# make benchmark  time every kernel and whole command beside its peers
# V=1             show the compilers' commands

# Not from the environment, where conda keeps the name of the platform in it.
BUILD = build
PREFIX ?= /usr/local
# Installing keeps the toolkit and the cards of the last build, though sudo has another PATH.
ifneq ($(filter install deb,$(MAKECMDGOALS)),)
-include $(BUILD)/toolkit.mk
endif
# Set it empty to build without the GPU back ends.
ifeq ($(origin NVCC),undefined)
NVCC := $(firstword $(shell command -v nvcc) $(wildcard $(CUDA_HOME:%=%/bin/nvcc) /usr/local/cuda/bin/nvcc))
WHY_NO_GPU := no nvcc was found
endif
MPICC ?= mpicc
# Machine code for these, and PTX for later cards. A card runs the code of its own generation, so
# 80 serves 86 and 89 too. CUDA_ARCHS=90 builds faster.
KNOWN_ARCHS := $(patsubst sm_%,%,$(if $(NVCC),$(shell $(NVCC) --list-gpu-code 2>/dev/null)))
CUDA_ARCHS ?= $(filter $(KNOWN_ARCHS),70 75 80 90 100 110 120)
CFLAGS ?= -O3 -g
CXXFLAGS ?= $(CFLAGS)
NVCCFLAGS ?= -O3
# WERROR=1 turns warnings into errors.
WERROR ?=
FUZZ_SECONDS ?= 60
PYTHON ?= /usr/bin/python3

VERSION := $(shell sed -n 's/.*SPGPU_VERSION "\(.*\)"/\1/p' cli/version.h)

# Results must not depend on the compiler's choice of fused multiply-adds.
HOST_FLAGS := -Isrc -Icli -Ikernels -D_GNU_SOURCE -ffp-contract=off -Wall -Wextra -Wshadow \
	-Wconversion -Wno-sign-conversion -Wno-missing-field-initializers $(if $(WERROR),-Werror)
C_FLAGS = -std=gnu17 -fopenmp $(HOST_FLAGS) $(CUDA_INCLUDE)
CXX_FLAGS = -std=c++17 -fno-exceptions $(HOST_FLAGS) \
	$(addprefix -isystem ,$(wildcard /usr/include/dragonbox-*))
ptx_for = -gencode arch=compute_$(1),code=compute_$(1)
CUDA_FLAGS = -std=c++17 -Isrc -Ikernels -fmad=false -ftz=false --expt-relaxed-constexpr \
	$(foreach arch,$(CUDA_ARCHS),-gencode arch=compute_$(arch),code=sm_$(arch)) \
	$(call ptx_for,$(lastword $(CUDA_ARCHS))) -Xfatbin -compress-all -Wno-deprecated-gpu-targets \
	-Xcompiler -Wall,-Wextra,-Wno-missing-field-initializers \
	$(if $(WERROR),-Werror all-warnings -Xcompiler -Werror)
MPI_INCLUDE = $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show)))
MPI_LIBRARIES = $(filter -L% -l% -Wl%,$(shell $(MPICC) -show))
# Loading the shared C++ library would take longer than a small job does.
LINK_FLAGS = -pthread -static-libstdc++ -static-libgcc $(LDFLAGS)
# src/base/threads.c says why this one is static.
OPENMP_LIBRARY ?= -l:libgomp.a
LIBRARIES = $(OPENMP_LIBRARY) -lisal -ldeflate -lz -lzstd -lpng -ljansson -ldl $(CUDA_LIBRARIES)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

PORTABLE_SOURCES := $(filter-out src/backend/cusparse/% src/cluster/%,\
	$(wildcard src/*/*.c src/*/*/*.c src/*/*/*.cpp))
ifeq ($(NVCC),)
GPU_SOURCES := kernels/absent.c
BACK_ENDS := cpu only, because $(or $(WHY_NO_GPU),NVCC is empty)
else
GPU_SOURCES := $(wildcard src/backend/cusparse/*.c kernels/*.cu kernels/*/*.cu)
TOOLKIT := $(shell scripts/find_cuda.sh $(NVCC))
ifeq ($(filter 0,$(.SHELLSTATUS))$(filter clean uninstall,$(MAKECMDGOALS)),)
$(error $(NVCC): $(TOOLKIT). Name another with NVCC=, or leave that empty to build for the CPU alone)
endif
BACK_ENDS := gpu, cusparse and cpu, with CUDA $(word 1,$(TOOLKIT)) from $(NVCC)
CUDA_INCLUDE := $(addprefix -isystem ,$(filter-out /usr/include,$(sort $(wordlist 2,3,$(TOOLKIT)))))
CUDA_LIBRARIES := $(word 4,$(TOOLKIT))/libcudart_static.a -lrt -Wl,-rpath,$(word 5,$(TOOLKIT))
endif

objects_of = $(patsubst %,$(BUILD)/objects/%.o,$(wildcard $(1)))
PORTABLE_OBJECTS := $(call objects_of,$(PORTABLE_SOURCES))
LIBRARY_OBJECTS := $(PORTABLE_OBJECTS) $(call objects_of,$(GPU_SOURCES))
MAIN_OBJECT := $(call objects_of,cli/main.c)
CLI_OBJECTS := $(call objects_of,cli/program.c cli/options/*.c cli/output/*.c cli/process/*.c \
	cli/commands/*.c cli/commands/*/*.c)
MPI_OBJECTS := $(call objects_of,cli/mpi/*.c src/cluster/*.c)
PROGRAMS := $(addprefix $(BUILD)/,spgpu spgpu-mpi describe spgpu-faulty unit-tests mmio-copy)

MAKEFLAGS += -j$(shell nproc)
Q := $(if $(filter 1,$(V)),,@)
IS_SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))
say = $(if $(IS_SILENT),,@printf '%s\n' $(1))
# On a terminal, each of these lines overwrites the one before.
progress = $(if $(IS_SILENT),,$(if $(Q),@[ ! -t 1 ] || printf '%-64.64s\r' '$(1)'))
# Whatever is made along with `setup` waits for it.
AFTER_SETUP := $(filter setup,$(MAKECMDGOALS))

.PHONY: all mpi setup demo install uninstall dist deb test coverage fuzzer fuzz lint format \
	manual benchmark clean remember-toolkit FORCE
all: $(BUILD)/spgpu $(BUILD)/describe
	$(call say,'$< is ready.')
mpi: $(BUILD)/spgpu-mpi
	$(call say,'$< is ready.')

setup:
	$(Q)scripts/setup.sh $(or $(filter-out setup,$(MAKECMDGOALS)),test)

DEMO = $(BUILD)/spgpu spgemm data/report_a.mtx data/report_b.mtx
demo: $(BUILD)/spgpu
	$(call say,'' 'Multiplying two 4x4 matrices:' '$$ $(DEMO)')
	@$(DEMO)
	$(call say,'' 'For the other commands: $< --help')

BINARIES = $(DESTDIR)$(PREFIX)/bin
SHARE = $(DESTDIR)$(PREFIX)/share
# Debian's zsh looks for a package's completions in another folder than for the rest.
ZSH_COMPLETIONS = $(SHARE)/zsh/$(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)
WITH_MPI := $(filter mpi,$(MAKECMDGOALS))
# Set it empty to install what is built without bringing that up to date.
PREREQUISITES = all $(WITH_MPI)

install: $(PREREQUISITES)
	install -D -t "$(BINARIES)" $(BUILD)/spgpu $(WITH_MPI:%=$(BUILD)/spgpu-%)
	install -D -m 644 -t "$(SHARE)/man/man1" man/spgpu.1
	install -D -m 644 -t "$(SHARE)/doc/spgpu" README.md CHANGELOG.md
	install -D -m 644 -t "$(SHARE)/doc/spgpu/man" man/*.md man/*.png man/*.svg
	$(BUILD)/describe bash | install -D -m 644 /dev/stdin "$(SHARE)/bash-completion/completions/spgpu"
	$(BUILD)/describe zsh | install -D -m 644 /dev/stdin "$(ZSH_COMPLETIONS)/_spgpu"

uninstall:
	rm -f "$(BINARIES)/spgpu" "$(BINARIES)/spgpu-mpi" "$(SHARE)/man/man1/spgpu.1" \
		"$(SHARE)/bash-completion/completions/spgpu" "$(ZSH_COMPLETIONS)/_spgpu"
	rm -rf "$(SHARE)/doc/spgpu"

dist: | $(AFTER_SETUP)
	mkdir -p $(BUILD)
	git archive --prefix=spgpu-$(VERSION)/ -o $(BUILD)/spgpu-$(VERSION).tar.gz HEAD

deb: all
	rm -rf $(BUILD)/package
	$(MAKE) install DESTDIR=$(BUILD)/package/debian/spgpu PREFIX=/usr PREREQUISITES=
	scripts/package.sh $(BUILD)/package $(VERSION)

test: $(PROGRAMS)
	BUILD=$(abspath $(BUILD)) test/run.sh

coverage: | $(AFTER_SETUP)
	mkdir -p build/coverage && find build/coverage -name '*.gcda' -delete
	$(MAKE) test BUILD=build/coverage NVCC= CFLAGS='-O1 --coverage' LDFLAGS=--coverage
	gcovr --filter src/ --filter cli/ --gcov-ignore-parse-errors build/coverage

fuzzer: | $(AFTER_SETUP)
	$(MAKE) build/fuzz/fuzzer BUILD=build/fuzz NVCC= CC=clang CXX=clang++ OPENMP_LIBRARY=-fopenmp \
		CFLAGS='-O1 -g -w $(SANITIZERS) -fsanitize=fuzzer-no-link' \
		LDFLAGS='$(SANITIZERS) -fsanitize=fuzzer'

fuzz: fuzzer
	mkdir -p build/fuzz/corpus
	cd build/fuzz/corpus && $(PYTHON) $(CURDIR)/test/numpy_files.py seeds
	OMP_WAIT_POLICY=passive build/fuzz/fuzzer -max_total_time=$(FUZZ_SECONDS) -max_len=4096 \
		-artifact_prefix=build/fuzz/ build/fuzz/corpus test/dialects data

lint: | $(AFTER_SETUP)
	$(Q)NVCC=$(NVCC) scripts/lint.sh $(C_FLAGS) $(MPI_INCLUDE)

format:
	scripts/lint.sh --format

manual: $(BUILD)/describe
	$< manual <man/spgpu.1 >$(BUILD)/spgpu.1
	cp $(BUILD)/spgpu.1 man/spgpu.1

benchmark: $(BUILD)/spgpu
	SPGPU=$< scripts/benchmark.sh
	SPGPU=$< scripts/benchmark_commands.sh

clean:
	rm -rf $(BUILD)

$(BUILD)/spgpu: $(MAIN_OBJECT) $(CLI_OBJECTS) $(LIBRARY_OBJECTS)
$(BUILD)/spgpu-mpi: $(MPI_OBJECTS) $(CLI_OBJECTS) $(LIBRARY_OBJECTS)
$(BUILD)/spgpu-mpi: LIBRARIES += $(MPI_LIBRARIES)
$(MPI_OBJECTS): private C_FLAGS += $(MPI_INCLUDE)
$(BUILD)/describe: $(call objects_of,cli/describe.c kernels/absent.c) $(CLI_OBJECTS) \
	$(PORTABLE_OBJECTS)
$(BUILD)/spgpu-faulty: $(MAIN_OBJECT) $(CLI_OBJECTS) $(PORTABLE_OBJECTS) \
	$(call objects_of,test/faulty_backends.c test/failing_allocations.c test/hooked_calls.c)
WRAPPED := malloc calloc realloc strdup vasprintf open_memstream pthread_create \
	fsync rename writev read
# OpenMP's own allocations are not to fail.
$(BUILD)/spgpu-faulty: OPENMP_LIBRARY = -fopenmp
$(BUILD)/spgpu-faulty: LINK_FLAGS += $(WRAPPED:%=-Wl,--wrap=%)
$(BUILD)/unit-tests: $(call objects_of,test/unit/*.c test/unit/*.cpp test/fuzz.c) $(LIBRARY_OBJECTS)
$(BUILD)/unit-tests: LIBRARIES += -lcmocka
$(BUILD)/unit-tests: LINK_FLAGS += -Wl,--wrap=__cudaRegisterFunction,--wrap=cudaLaunchKernelExC
$(BUILD)/mmio-copy: $(call objects_of,test/mmio_copy.c)
$(BUILD)/mmio-copy: LIBRARIES = -lCombBLAS
$(BUILD)/fuzzer: $(call objects_of,test/fuzz.c kernels/absent.c) $(PORTABLE_OBJECTS)
$(PROGRAMS) $(BUILD)/fuzzer:
	$(call progress,)
	$(Q)$(CXX) $(LINK_FLAGS) $^ $(LIBRARIES) $(LDLIBS) -o $@

# The cusparse back end uses these too, so they get PTX that every card of this toolkit can compile.
$(call objects_of,kernels/runtime.cu kernels/stages/*.cu $(addprefix kernels/primitives/,indices.cu \
	compaction.cu device_wide.cu)): private CUDA_FLAGS += $(call ptx_for,$(firstword $(KNOWN_ARCHS)))

# The assembler includes these, so the compiler does not list them.
$(call objects_of,cli/commands/verify/repro.c): \
	$(wildcard cli/commands/verify/repro/*.inc src/backend/cusparse/calls/*.inc)

$(BUILD)/objects/%.c.o: %.c $(BUILD)/host-flags
	@mkdir -p $(@D)
	$(call progress,Compiling $<)
	$(Q)$(CC) $(C_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/objects/%.cpp.o: %.cpp $(BUILD)/host-flags
	@mkdir -p $(@D)
	$(call progress,Compiling $<)
	$(Q)$(CXX) $(CXX_FLAGS) $(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/objects/%.cu.o: %.cu $(BUILD)/cuda-flags
	@mkdir -p $(@D)
	$(call progress,Compiling $<)
	$(Q)$(NVCC) $(CUDA_FLAGS) $(NVCCFLAGS) -MMD -MP -c $< -o $@

# Each is rewritten only when its flags change, which then rebuilds what depends on it.
$(BUILD)/host-flags: FLAGS = $(CC) $(C_FLAGS) $(CPPFLAGS) $(CFLAGS) $(CXXFLAGS) $(LDFLAGS) $(NVCC)
$(BUILD)/cuda-flags: FLAGS = $(NVCC) $(CUDA_FLAGS) $(NVCCFLAGS)
$(BUILD)/host-flags $(BUILD)/cuda-flags: FORCE | $(AFTER_SETUP)
	@mkdir -p $(@D)
	@echo '$(FLAGS)' | cmp -s - $@ || echo '$(FLAGS)' > $@

$(BUILD)/host-flags: | remember-toolkit
remember-toolkit: | $(AFTER_SETUP)
	$(call say,'Back ends: $(BACK_ENDS)')
	@mkdir -p $(BUILD)
	@printf '%s ?= %s\n' NVCC '$(if $(NVCC),$(shell command -v $(NVCC)))' CUDA_ARCHS '$(CUDA_ARCHS)' \
		>$(BUILD)/toolkit.new && mv $(BUILD)/toolkit.new $(BUILD)/toolkit.mk

-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
