/* tests/kept.c: arrays that outlive their session. */
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/node.h"

enum { MIB = 1 << 20 };

static stride_session *join(void)
{
    return node_connect(geteuid());
}

static size_t count_files(const char *pattern)
{
    glob_t found = {};
    glob(pattern, 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

Test(kept, any_view_can_be_kept_and_is_a_snapshot_that_sessions_share)
{
    node_start("");
    stride_session *s = join(), *other = join();
    stride_array x = counting(s, STRIDE_SHAPE(2, 3));
    assert_ok(s, stride_keep(stride_matrix_transpose(stride_at(x, "::-1")), "turned"));
    assert_ok(s, stride_keep(stride_at(x, "1, 1"), "one.v2"));
    assert_ok(s, stride_keep(stride_at(x, ":, :0"), "none"));
    stride_assign(x, 9);
    stride_array turned = stride_attach(other, "turned");
    expect_shape(turned, 3, 2);
    expect_values(stride_add(turned, 1), 4, 1, 5, 2, 6, 3);
    expect_values(stride_attach(other, "one.v2"), 4);
    expect_shape(stride_attach(other, "none"), 2, 0);

    assert_ok(s, stride_keep(x, "turned"));
    expect_values(stride_attach(other, "turned"), 9, 9, 9, 9, 9, 9);
    assert_ok(s, stride_forget(s, "turned"));
    expect_values(turned, 3, 0, 4, 1, 5, 2);
    expect_read_fails(s, stride_attach(s, "turned"), STRIDE_ERROR_VALUE,
                      "attach turned: no array is kept");
    expect_error(s, stride_forget(s, "turned"), STRIDE_ERROR_VALUE, "no array is kept");
    close_checked(s);
    close_checked(other);
    node_stop();
}

Test(kept, a_kept_array_cannot_be_written_nor_a_failed_one_kept)
{
    node_start("");
    stride_session *s = join();
    stride_array x = counting(s, STRIDE_SHAPE(2));
    assert_ok(s, stride_keep(x, "x"));
    stride_array assigned = stride_attach(s, "x"), written = stride_attach(s, "x");
    stride_assign(stride_at(assigned, "0"), 5);
    expect_read_fails(s, assigned, STRIDE_ERROR_VALUE, "a kept array cannot be written");
    expect_error(s, stride_write(written, (int32_t[]){5, 5}, 8), STRIDE_ERROR_VALUE,
                 "cannot be written");
    expect_error(s, stride_keep(stride_add(written, 1), "x"), STRIDE_ERROR_VALUE,
                 "cannot be written");
    expect_values(stride_attach(s, "x"), 0, 1);

    static const char *const names[] = {"", "../x", "a/b", ".hidden", "-x", "a b", "x\n", NULL};
    for (int i = 0; i < LENGTH(names); i++)
        expect_error(s, stride_keep(x, names[i]), STRIDE_ERROR_VALUE, "a name has 1 to 128");
    cr_expect_eq(count_files("state/kept/*/*"), 1);
    close_checked(s);
    node_stop();
}

static void *attach_large(void *argument)
{
    stride_array *x = argument;
    *x = stride_attach(x->session, "large");
    return NULL;
}

Test(kept, sessions_that_attach_at_once_after_a_crash_share_one_copy)
{
    enum { COUNT = 5 * MIB };
    stride_array arrays[6];
    pthread_t threads[LENGTH(arrays)];
    node_start("");
    stride_session *s = join();
    stride_array x = counting(s, STRIDE_SHAPE(MIB / 4));
    assert_ok(s, stride_keep(stride_broadcast_to(x, STRIDE_SHAPE(20, MIB / 4)), "large"));
    cr_assert(!kill((pid_t)node_state_of(geteuid())->pid, SIGKILL));
    node_restart();
    stride_close(s);
    for (int i = 0; i < LENGTH(arrays); i++)
        arrays[i].session = join();
    for (int i = 0; i < LENGTH(arrays); i++)
        cr_assert(!pthread_create(&threads[i], NULL, attach_large, &arrays[i]));
    for (int i = 0; i < LENGTH(arrays); i++) {
        pthread_join(threads[i], NULL);
        expect_values(stride_at(arrays[i], "%d, -2:", 19 - 3 * i), (MIB >> 2) - 2, (MIB >> 2) - 1);
    }
    cr_expect_eq(node_memory_used(geteuid()), 4L * COUNT);
    for (int i = 0; i < LENGTH(arrays); i++)
        close_checked(arrays[i].session);
    node_stop();
}

Test(kept, one_that_nobody_has_attached_makes_way_and_comes_back)
{
    node_start("[tenants]\ndevice_memory = 2.5M");
    stride_session *s = join();
    stride_array x = counting(s, STRIDE_SHAPE(MIB / 4));
    assert_ok(s, stride_keep(x, "x"));
    stride_array attached = stride_attach(s, "x");
    expect_read_fails(s, counting(s, STRIDE_SHAPE(MIB / 4)), STRIDE_ERROR_MEMORY, "no room");
    stride_free(attached);
    stride_array y = counting(s, STRIDE_SHAPE(MIB / 4));
    assert_ok(s, read_status(y));
    expect_read_fails(s, stride_attach(s, "x"), STRIDE_ERROR_MEMORY,
                      "attach x: loading it: no room");
    stride_free(y);
    expect_values(stride_at(stride_attach(s, "x"), "-1"), (MIB >> 2) - 1);
    close_checked(s);
    node_stop();
}

/* The limit on a file's size stands in for a full disk. */
Test(kept, a_quota_or_a_failed_write_leaves_the_previous_value)
{
    node_start("[tenants]\nkept = 3M");
    stride_session *s = join();
    stride_array small = counting(s, STRIDE_SHAPE(2)), large = counting(s, STRIDE_SHAPE(MIB / 2));
    assert_ok(s, stride_keep(small, "a"));
    assert_ok(s, stride_keep(large, "b"));
    assert_ok(s, stride_keep(large, "b"));
    expect_error(s, stride_keep(large, "a"), STRIDE_ERROR_DENIED, "of its limit of 3145728");
    assert_ok(s, stride_forget(s, "b"));
    cr_assert(!prlimit((pid_t)node_state_of(geteuid())->pid, RLIMIT_FSIZE,
                       &(struct rlimit){MIB, MIB}, NULL));
    expect_error(s, stride_keep(large, "a"), STRIDE_ERROR_FILE, "keep a: File too large");
    expect_values(stride_attach(s, "a"), 0, 1);
    cr_expect_eq(count_files("state/kept/*/.stride-*"), 0);
    close_checked(s);
    node_stop();
}

/* Keeps ever larger numbers, and tells of each once it has. */
static void keep_for_ever(int report)
{
    static int32_t values[3 * MIB];
    stride_session *s = stride_connect(node.url);
    for (int32_t edition = 1;; edition++) {
        for (int i = 0; i < LENGTH(values); i++)
            values[i] = edition;
        stride_array x = stride_upload(s, values, STRIDE_I32, STRIDE_SHAPE(LENGTH(values)));
        if (stride_keep(x, "x") || write(report, &edition, sizeof edition) < 0)
            _exit(0);
        stride_free(x);
    }
}

Test(kept, killing_the_worker_or_the_client_in_mid_write_leaves_a_whole_value)
{
    static int32_t got[3 * MIB];
    node_start("");
    for (int round = 0; round < 2; round++) {
        int ends[2];
        int32_t edition;
        cr_assert(!pipe(ends));
        pid_t client = fork();
        if (!client)
            keep_for_ever(ends[1]);
        close(ends[1]);
        cr_assert_eq(read(ends[0], &edition, sizeof edition), sizeof edition);
        pid_t worker = (pid_t)node_state_of(geteuid())->pid;
        while (!count_files("state/kept/*/.stride-*"))
            usleep(100);
        cr_assert(!kill(round ? client : worker, SIGKILL) && waitpid(client, NULL, 0) == client);
        while (read(ends[0], &edition, sizeof edition) > 0)
            continue;
        close(ends[0]);

        stride_session *s = join();
        assert_ok(s, stride_read(stride_attach(s, "x"), got, sizeof got));
        cr_expect((*got == edition || *got == edition + 1) &&
                  !memcmp(got, got + 1, sizeof got - sizeof *got));
        assert_ok(s, stride_keep(counting(s, STRIDE_SHAPE(1)), "other"));
        assert_eventually(!count_files("state/kept/*/.stride-*"));
        close_checked(s);
    }
    node_stop();
}

static void count_in_order(void *argument, const stride_kept *kept)
{
    int *count = argument;
    *count += strtol(kept->name + 1, NULL, 10) == *count && kept->shape.values[0] == 2;
}

Test(kept, a_long_list_comes_whole_and_in_order)
{
    int count = 0;
    char name[16];
    node_start("");
    stride_session *s = join();
    stride_array x = counting(s, STRIDE_SHAPE(2));
    for (int i = 0; i < 300; i++) {
        (void)snprintf(name, sizeof name, "n%03d", i * 7 % 300);
        assert_ok(s, stride_keep(x, name));
    }
    assert_ok(s, stride_list_kept(s, count_in_order, &count));
    cr_expect_eq(count, 300);
    close_checked(s);
    node_stop();
}

Test(kept, stridectl_puts_gets_lists_and_removes_and_names_damage)
{
    glob_t file;
    node_start("");
    stride_session *s = join();
    assert_ok(s, stride_save(counting(s, STRIDE_SHAPE(2, 2)), "in.npy"));
    expect_outcome(STRIDECTL("put", "grid", "in.npy"), 0, "");
    expect_outcome(STRIDECTL("put", "grid", "absent.npy"), 1, "absent.npy: No such file");
    expect_outcome(STRIDECTL("put", "../grid", "in.npy"), 1, "a name has");
    expect_outcome(STRIDECTL("ls"), 0, "int32 (2, 2)");
    expect_outcome(STRIDECTL("ls", "--json"), 0,
                   "\"name\": \"grid\", \"type\": \"int32\", \"shape\": [ 2, 2 ]");
    expect_outcome(STRIDECTL("get", "grid", "out.npy"), 0, "");
    expect_values(stride_load(s, "out.npy"), 0, 1, 2, 3);

    cr_assert(!glob("state/kept/*/grid.npy", 0, NULL, &file));
    expect_values(stride_load(s, file.gl_pathv[0]), 0, 1, 2, 3);
    cr_assert(!truncate(file.gl_pathv[0], 135));
    globfree(&file);
    expect_outcome(STRIDECTL("ls"), 0, "damaged: ");
    expect_outcome(STRIDECTL("get", "grid", "out.npy"), 1, "grid.npy: it is cut short");
    expect_outcome(STRIDECTL("rm", "grid"), 0, "");
    expect_outcome(STRIDECTL("ls", "--json"), 0, "[ ]");
    close_checked(s);
    node_stop();
}

Test(kept, private_daemons_of_one_account_see_each_others_latest, .init = process_enter_folder)
{
    setenv("STATE_DIRECTORY", "state", true);
    stride_session *s = stride_connect("private:"), *other = stride_connect("private:");
    for (int length = 1; length < 3; length++) {
        assert_ok(s, stride_keep(counting(s, STRIDE_SHAPE(length)), "x"));
        expect_values(stride_at(stride_attach(other, "x"), "-1"), length - 1);
    }
    close_checked(s);
    close_checked(other);
}
