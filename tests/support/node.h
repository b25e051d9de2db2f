/* support/node.h: a daemon as an operator runs it, with a configuration file, TCP and metrics.
 *
 * There is one to a test, whose folder is the current one. Tests of several tenants need root. */
#pragma once

#include "proto/admin/call.h"
#include "tests/support/handles.h"
#include "tests/support/process.h"

extern struct daemon node;

/* The target is INTERPRETER, OPENCL or CUDA_STAND_IN. The setting may be NULL. */
void node_start_with(enum target target, const char *config, const char *setting);
void node_start(const char *config);
/* Kills the supervisor, and starts another on the same state. */
void node_restart(void);
/* Replaces the text that node_start was given, and waits until the daemon has read it. */
void node_reload(const char *config);
/* Checks that no sanitizer has spoken, and that the daemon stops in good order. */
void node_stop(void);

/* Skips the test unless it runs as root. */
void node_need_root(void);
/* ALICE for root, and otherwise the test's own account. */
uid_t node_tenant(void);
/* May have failed. */
stride_session *node_dial(uid_t tenant);
stride_session *node_connect(uid_t tenant);
/* Adds a key for node_tenant(), in a file with this name. The options may be NULL. */
void node_add_key(const char *file, const char *option, const char *value);
/* May have failed. A timeout of 0 is the default. */
stride_session *node_dial_remote(const char *host, int port, const char *key_file, double timeout);

/* These last until the next call of any. The tenant must have connected. */
const Stride__Node *node_status(void);
const Stride__TenantState *node_state_of(uid_t tenant);
uint64_t node_memory_used(uid_t tenant);
/* The whole HTTP response. */
const char *node_get(const char *path);

#define STRIDECTL(...) process_run(WORDS("bin/stridectl", __VA_ARGS__), NULL)
void expect_to_work(stride_session *s);
/* The session has failed or does at a sync. Closes it. */
#define expect_ended(s, status, text)                             \
    do {                                                          \
        stride_session *ended_ = (s);                             \
        assert_eventually(stride_sync(ended_));                   \
        expect_error(ended_, stride_state(ended_), status, text); \
        stride_close(ended_);                                     \
    } while (0)
