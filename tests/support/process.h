/* support/process.h: daemons, programs and folders that belong to one test. */
#pragma once

#include "tests/support/daemon.h"
#include "tests/support/fixture.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Starts a daemon for INTERPRETER or CUDA_STAND_IN, or skips the test if the machine cannot run it.
 * The arguments and the one setting may be NULL. */
void process_start_daemon(struct daemon *daemon, enum target target, const char *const *arguments,
                          const char *setting);
/* A session that has connected to the daemon's default device. */
stride_session *process_connect(const struct daemon *daemon);
/* Checks that no worker died, and that the daemon stops in good order. */
void process_stop_daemon(struct daemon *daemon);

/* Any child of the process, even a zombie; or 0. */
pid_t process_child_of(pid_t parent);
/* A zombie has ended too. */
bool process_has_ended(pid_t pid);

struct outcome {
    int status;      /* as a shell gives it */
    char text[8192]; /* of standard output and standard error */
};

/* Runs a built program, which is words[0], to its end. settings is as for daemon_start. */
struct outcome process_run(const char *const *words, const char *const *settings);
/* Makes a new folder the current one. It is removed when the test's process ends. */
void process_enter_folder(void);

/* Waits a moment, or returns false once a minute of such moments has passed. */
bool process_pause(int *pauses);

#define assert_eventually(condition)     \
    for (int pauses_ = 0; !(condition);) \
    cr_assert(process_pause(&pauses_), "never came true: %s", #condition)

#define expect_outcome(run, want, words)                                                       \
    do {                                                                                       \
        struct outcome got_ = (run);                                                           \
        cr_expect(got_.status == (want) && strstr(got_.text, words), "status %d, with \"%s\"", \
                  got_.status, got_.text);                                                     \
    } while (0)
