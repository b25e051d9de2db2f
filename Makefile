# `make` builds, and installs no packages. Targets such as demo, test, lint and deb first install
# the ones that they need.
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
CUDA_HOME ?= /usr/local/cuda
PYTHON ?= python3
JOBS ?= $(shell nproc)

RELEASE := $(shell sed -n 's/.*STRIDED_RELEASE "\(.*\)"/\1/p' proto/address.h)
OLDEST_GCC := 16
SONAME := libstride.so.0
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
	-Wno-format-nonliteral -Wno-missing-field-initializers -Wvla
LANGUAGE := -std=gnu23 -D_GNU_SOURCE -ffp-contract=off --embed-dir=. -I. -Idaemon -Iclient \
	-Iclient/include -isystem $(BUILD)/generated
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) -fPIC -fvisibility=hidden $(CPPFLAGS) $(CFLAGS) $(EXTRA)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -Wl,-rpath,'$$ORIGIN/../lib'
AGAIN = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(wildcard $(1)))
SCHEMA := $(BUILD)/generated/proto/stride.pb-c
ADMIN_SCHEMA := $(BUILD)/generated/proto/admin.pb-c
PROTO := $(call objects,proto/*.c) $(BUILD)/objects/stride.pb-c.o
ADMIN := $(call objects,proto/admin/*.c) $(BUILD)/objects/admin.pb-c.o
PROTO_LIBS := -lprotobuf-c -lssl -lcrypto -lm
DAEMON_LIBS := -lOpenCL -luv -linih -lsystemd -lmicrohttpd $(PROTO_LIBS)
DAEMON := $(call objects,daemon/*.c daemon/*/*.c) $(ADMIN)
LIBRARY := $(call objects,client/lib/*.c)
SHARED := $(BUILD)/lib/libstride.so
EXAMPLES := $(patsubst client/examples/%.c,$(BUILD)/bin/%,$(wildcard client/examples/*.c))

.PHONY: all python demo install deb clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/bin/strided $(BUILD)/bin/stridectl $(SHARED) $(BUILD)/lib/libstride.a $(EXAMPLES)

$(SCHEMA).c $(SCHEMA).h $(ADMIN_SCHEMA).c $(ADMIN_SCHEMA).h &: proto/stride.proto proto/admin.proto
	@[ "$$($(CC) -dumpversion | cut -d. -f1)" -ge $(OLDEST_GCC) ] || \
		{ echo "$(CC) is too old. Name GCC $(OLDEST_GCC) or later, as in make CC=gcc-$(OLDEST_GCC)." >&2; exit 1; }
	@pkg-config --exists libprotobuf-c libuv libxxhash OpenCL libpng openssl inih libsystemd \
		libmicrohttpd json-c clblast || \
		{ echo "Some libraries are missing. deploy/packages.sh build installs them." >&2; exit 1; }
	@mkdir -p $(@D)
	protoc-c --c_out=$(BUILD)/generated $^

$(BUILD)/objects/%.pb-c.o: $(BUILD)/generated/proto/%.pb-c.c
	@mkdir -p $(@D)
	@$(COMPILE) -c $< -o $@

$(BUILD)/objects/%.o: %.c $(SCHEMA).h Makefile
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(COMPILE) -MMD -MP -c $< -o $@

# VkFFT is a header of 30,000 lines that write source text, which is not worth optimising.
$(BUILD)/objects/daemon/backend/opencl_vkfft.o: EXTRA += -O0 -fno-sanitize=all

$(BUILD)/bin/strided: $(DAEMON) $(PROTO)
	@mkdir -p $(@D)
	@$(LINK) $^ -o $@ $(DAEMON_LIBS)

$(SHARED): $(LIBRARY) $(PROTO)
	@mkdir -p $(@D)
	@$(LINK) -shared -Wl,-soname,$(SONAME) -Wl,-Bsymbolic-functions $^ -o $(@D)/$(SONAME) $(PROTO_LIBS)
	@ln -sf $(SONAME) $@

# One object with its inner names made local, so that they cannot clash with a program's.
$(BUILD)/lib/libstride.a: $(LIBRARY) $(PROTO)
	@mkdir -p $(@D)
	@$(LD) -r $^ -o $(BUILD)/objects/libstride.o
	@objcopy --localize-hidden $(BUILD)/objects/libstride.o
	@$(AR) rcs $@ $(BUILD)/objects/libstride.o

$(BUILD)/bin/stridectl: $(call objects,client/stridectl/*.c) $(ADMIN) $(PROTO) $(SHARED)
	@mkdir -p $(@D)
	@$(LINK) $^ -o $@ -ljson-c $(PROTO_LIBS)

$(EXAMPLES): $(BUILD)/bin/%: $(BUILD)/objects/client/examples/%.o $(SHARED)
	@mkdir -p $(@D)
	@$(LINK) $^ -o $@ -Wl,--as-needed -lpng -lm

# The package as it is installed: with the library inside its extension, and the daemon beside that.
PACKAGE := $(BUILD)/python/strided
PYTHON_HEADERS = -isystem $(shell $(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))')
python: $(PACKAGE)/_core.abi3.so $(PACKAGE)/strided \
	$(patsubst client/python/strided/%,$(PACKAGE)/%,$(wildcard client/python/strided/*.*))

$(BUILD)/objects/client/python/%.o: EXTRA += $(PYTHON_HEADERS)

$(PACKAGE)/_core.abi3.so: $(call objects,client/python/core/*.c) $(LIBRARY) $(PROTO)
	@mkdir -p $(@D)
	@$(LINK) -shared -Wl,-Bsymbolic-functions $^ -o $@ $(PROTO_LIBS)

$(PACKAGE)/strided: $(BUILD)/bin/strided
	@install -D $< $@

$(PACKAGE)/%: client/python/strided/%
	@install -Dm644 $< $@

demo:
	@deploy/packages.sh build run
	@$(AGAIN) all
	STRIDE_URL=private: $(BUILD)/bin/sample $(BUILD)/field.npy
	STRIDE_URL=private: $(BUILD)/bin/heat $(BUILD)/field.npy $(BUILD)/heat.npy $(BUILD)/heat.png

install: all
	install -Dm755 -t "$(DESTDIR)$(PREFIX)/bin" $(BUILD)/bin/strided $(BUILD)/bin/stridectl
	install -Dm644 -t "$(DESTDIR)$(PREFIX)/lib" $(BUILD)/lib/$(SONAME) $(BUILD)/lib/libstride.a
	ln -sf $(SONAME) "$(DESTDIR)$(PREFIX)/lib/libstride.so"
	install -Dm644 -t "$(DESTDIR)$(PREFIX)/include" client/include/*.h
	install -Dm644 -t "$(DESTDIR)$(PREFIX)/share/stride" proto/stride.proto
	sed 's|@PREFIX@|$(PREFIX)|; s|@RELEASE@|$(RELEASE)|' deploy/stride.pc.in | \
		install -Dm644 /dev/stdin "$(DESTDIR)$(PREFIX)/lib/pkgconfig/stride.pc"

deb:
	@deploy/packages.sh build deb
	@$(AGAIN) all
	@MAKE='$(MAKE)' deploy/deb.sh $(BUILD)/deb $(RELEASE)

clean:
	rm -rf $(BUILD)

include tests/checks.mk
-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
