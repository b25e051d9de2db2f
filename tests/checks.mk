# Tests, lint, the benchmark and the bundle. Included by the top Makefile.
.PHONY: test races checked test-programs lint tidy bench cases sweep programs bundle fuzz fuzzers soak python-checked

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# Arguments for the suite or the benchmark, such as ONLY='--filter fusion/*' or ONLY=sum.
ONLY ?=

REFERENCE := $(call objects,tests/support/number.c tests/support/reference.c tests/support/cumulate.c)
SUITE := $(call objects,tests/*.c tests/programs/*.c tests/support/*.c daemon/backend/nvrtc.c \
	daemon/backend/libraries.c daemon/supervisor/accounts.c) $(ADMIN)
BENCH := $(call objects,tests/bench/*.c tests/support/daemon.c tests/support/link.c \
	daemon/backend/*.c) $(PROTO) $(ADMIN)
PEERS := $(wildcard tests/bench/*.py)
STAND_IN := $(BUILD)/tests/stand-in/libcuda.so.1

$(BUILD)/objects/tests/%.o: EXTRA += -fopenmp -Wno-unused-parameter -Wno-missing-prototypes -Wno-psabi

$(BUILD)/objects/tests/bench/cases.o: EXTRA += -O3

$(BUILD)/tests/suite: $(SUITE) $(PROTO) $(SHARED)
	@mkdir -p $(@D)
	@$(LINK) -fopenmp $^ -o $@ -lcriterion -lpng $(PROTO_LIBS)

INTERPRETED := $(filter-out $(call objects,$(addprefix daemon/backend/,cu*.c nvrtc.c opencl.c)),$(DAEMON)) \
	$(PROTO) $(call objects,tests/interpreter/*.c) $(REFERENCE) $(SHARED)

$(BUILD)/tests/interpreter: $(INTERPRETED)
	@mkdir -p $(@D)
	@$(LINK) $^ -o $@ $(DAEMON_LIBS)

FUZZ_TARGETS := $(basename $(notdir $(wildcard tests/fuzz/seeds/*.txt)))
FUZZED = $(BUILD)/objects/tests/fuzz/%.o $(call objects,tests/fuzz/host.c client/lib/slice.c) \
	$(filter-out %/daemon/main.o,$(INTERPRETED))

$(BUILD)/replay/%: $(FUZZED) $(call objects,tests/fuzz/replay.c)
	@mkdir -p $(@D)
	@$(LINK) $^ -o $@ $(DAEMON_LIBS)

$(BUILD)/fuzzers/%: $(FUZZED)
	@mkdir -p $(@D)
	@$(LINK) -fsanitize=fuzzer $^ -o $@ $(DAEMON_LIBS)

$(BUILD)/tests/soak: $(call objects,tests/soak/*.c tests/support/daemon.c) $(PROTO) $(ADMIN) $(SHARED)
	@mkdir -p $(@D)
	@$(LINK) $^ -o $@ $(PROTO_LIBS)

# Without sanitizers, whose allocator would double NVRTC's time.
$(BUILD)/tests/compile: tests/cuda/compile.c daemon/backend/nvrtc.c daemon/backend/libraries.c \
		proto/error.c proto/types.c $(call objects,daemon/backend/nvrtc.c daemon/backend/libraries.c)
	@mkdir -p $(@D)
	@$(COMPILE) -fno-sanitize=all -fopenmp -Wl,-rpath,'$$ORIGIN/../lib' $(filter %.c,$^) -o $@

$(STAND_IN): $(call objects,tests/cuda/stand_in*.c proto/error.c proto/types.c proto/operations.c \
		$(addprefix daemon/backend/,opencl*.c host*.c libraries.c))
	@mkdir -p $(@D)
	@$(LINK) -shared $^ -o $@ -lOpenCL
	@for name in nvrtc.so.13 cublas.so.13 cufft.so.12 cusolver.so.12; do ln -sf $(@F) $(@D)/lib$$name; done

$(BUILD)/tests/bench: $(BENCH) $(SHARED) | $(PEERS:tests/bench/%=$(BUILD)/tests/%)
	@mkdir -p $(@D)
	@$(LINK) -fopenmp $^ -o $@ -lOpenCL $(PROTO_LIBS)

$(BUILD)/tests/sweep-client: $(call objects,tests/sweep/*.c tests/support/daemon.c) $(PROTO) \
		$(ADMIN) $(SHARED)
	@mkdir -p $(@D)
	@$(LINK) -fopenmp $^ -o $@ $(PROTO_LIBS)

$(BUILD)/tests/%.py: tests/bench/%.py
	@install -Dm644 $< $@

test-programs: all $(BUILD)/tests/suite $(BUILD)/tests/interpreter $(BUILD)/tests/compile $(STAND_IN)

# criterion passes a test that leaks unless the sanitizer aborts. LLVM replaces the signal stack of
# the thread that first calls it, and the sanitizer would unmap that as its own when the thread ends.
SANITIZER_OPTIONS := abort_on_error=1:use_sigaltstack=0:protect_shadow_gap=0
checked: test-programs $(FUZZ_TARGETS:%=$(BUILD)/replay/%)
	@for target in $(FUZZ_TARGETS); do $(BUILD)/replay/$$target tests/fuzz/seeds/$$target.txt || exit; done
	ASAN_OPTIONS=$(SANITIZER_OPTIONS):malloc_context_size=8:quarantine_size_mb=32 \
	UBSAN_OPTIONS=print_stacktrace=1 \
	LSAN_OPTIONS=suppressions=$(CURDIR)/tests/leaks.supp:print_suppressions=0 \
	POCL_CACHE_DIR=$(abspath $(BUILD))/pocl-cache $(BUILD)/tests/suite $(ONLY)

test:
	@deploy/packages.sh build run test python
	@$(AGAIN) BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g $(SANITIZERS)' checked
	@if [ -e $(CUDA_HOME)/include/cuda.h ]; then \
		$(COMPILE) -isystem $(CUDA_HOME)/include -fsyntax-only tests/cuda/declarations.c && \
		echo "Our declarations agree with NVIDIA's headers."; \
	else echo "Skipped checking our CUDA declarations: there is no $(CUDA_HOME)/include/cuda.h."; fi
	@$(AGAIN) all python-checked
	@MAKE='$(MAKE)' CC='$(CC)' tests/installed.sh
	@tests/units.sh $(BUILD)

# Python's tools come from PyPI, since Debian's NumPy is older than 2.
VENV := build/venv
$(VENV)/done: pyproject.toml
	@deploy/packages.sh python
	@$(PYTHON) -m venv $(VENV)
	@$(VENV)/bin/python -m pip install -q --upgrade pip
	@$(VENV)/bin/python -m pip install -q --no-compile --group check
	@touch $@

python-checked: $(VENV)/done python $(BUILD)/tests/interpreter
	PYTHONPATH=$(BUILD)/python POCL_CACHE_DIR=$(abspath $(BUILD))/pocl-cache \
		HYPOTHESIS_STORAGE_DIRECTORY=$(BUILD)/hypothesis $(VENV)/bin/pytest -q

# Each target in turn, with a cap on memory. What they find stays in build/fuzz for the next run.
FUZZ_SECONDS ?= 600
fuzzers: $(FUZZ_TARGETS:%=$(BUILD)/fuzzers/%) $(BUILD)/replay/npy
fuzz:
	@deploy/packages.sh build fuzz
	@$(AGAIN) BUILD=$(BUILD)/fuzz CC=clang-22 CFLAGS='-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link' fuzzers
	@cd $(BUILD)/fuzz && for target in $(or $(ONLY),$(FUZZ_TARGETS)); do \
		mkdir -p corpus/$$target && replay/npy $(CURDIR)/tests/fuzz/seeds/$$target.txt corpus/$$target && \
		fuzzers/$$target corpus/$$target -max_total_time=$(FUZZ_SECONDS) -timeout=10 -rss_limit_mb=1500 \
			-malloc_limit_mb=64 -verbosity=0 -print_funcs=0 -print_final_stats=1 || exit; done

SOAK_MINUTES ?= 20
soak:
	@deploy/packages.sh build run
	@$(AGAIN) all $(BUILD)/tests/soak
	$(BUILD)/tests/soak $(SOAK_MINUTES)

# criterion cannot run under ThreadSanitizer, so a plain suite drives the daemons. A worker that finds
# a race ends, which fails the suite.
RACES := $(BUILD)/races
races:
	@deploy/packages.sh build run test
	@$(AGAIN) test-programs
	@$(AGAIN) BUILD=$(RACES)/objects CFLAGS='-O1 -g -fsanitize=thread' \
		$(RACES)/objects/bin/strided $(RACES)/objects/tests/interpreter
	@cp -a $(BUILD)/bin $(BUILD)/lib $(BUILD)/tests $(RACES)
	@cp -a $(RACES)/objects/bin $(RACES)/objects/tests $(RACES)
	TSAN_OPTIONS=halt_on_error=1 $(RACES)/tests/suite \
		--filter '@(batching/*|cancel/*|plans/*|transfers/*|protocol/*|programs/interpreted*)'

FORMATTED := $(shell find client daemon kernels proto tests -name '*.[ch]' -o -name '*.cl')
GCC_HEADERS = $(shell $(CC) -print-file-name=include)
TIDIED := $(filter-out tests/cuda/declarations.c,$(filter %.c,$(FORMATTED)))

# A third of the analyser's usual budget for a function, which nearly halves its time.
ANALYSIS := -Xclang -analyzer-config -Xclang max-nodes=75000
$(BUILD)/tidy/%: $(BUILD)/objects/%.o .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy-22 --quiet $*.c -- $(LANGUAGE) $(ANALYSIS) $(PYTHON_HEADERS) \
		-idirafter $(GCC_HEADERS) 2>$@.log || { cat $@.log; exit 1; }
	@touch $@

tidy: test-programs $(BUILD)/tests/bench $(BUILD)/tests/sweep-client $(patsubst %.c,$(BUILD)/tidy/%,$(TIDIED))

lint: $(VENV)/done
	@deploy/packages.sh build test lint
	@clang-format-22 --dry-run -Werror $(FORMATTED)
	shellcheck deploy/*.sh deploy/debian/*.postrm tests/*.sh .ci/run
	$(VENV)/bin/ruff check -q && $(VENV)/bin/ruff format -q --check
	$(VENV)/bin/mypy
	@$(AGAIN) BUILD=$(BUILD)/lint CFLAGS='-O2 -Werror' tidy

bench:
	@$(MAKE) --no-print-directory -j1 cases sweep programs ONLY=

cases:
	@deploy/packages.sh build run peers
	@$(AGAIN) all $(BUILD)/tests/bench
	STRIDE_URL=$${STRIDE_URL:-private:} $(BUILD)/tests/bench $(ONLY)

# These need NumPy 2, so unless PYTHON is given they use the tests' own.
MEASURING = $(if $(filter file,$(origin PYTHON)),$(VENV)/bin/python,$(PYTHON))
sweep programs: $(VENV)/done
	@deploy/packages.sh build run
	@$(AGAIN) all python $(BUILD)/tests/sweep-client
	STRIDE_URL=$${STRIDE_URL:-private:} PYTHONPATH=$(BUILD)/python $(MEASURING) -B tests/sweep/$@.py $(ONLY)

bundle:
	@deploy/packages.sh build test bundle python
	@$(AGAIN) test-programs python $(BUILD)/tests/bench $(BUILD)/tests/sweep-client
	@deploy/bundle.sh $(BUILD) $(BUILD)/bundle
