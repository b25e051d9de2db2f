/* tests/config.c: the configuration file, as people write and save it. */
#include <stdio.h>

#include "tests/support/process.h"

TestSuite(config, .init = process_enter_folder);

static struct outcome check_bytes(const char *bytes, size_t size)
{
    FILE *file = fopen("my.conf", "we");
    cr_assert(file && fwrite(bytes, 1, size, file) == size && !fclose(file));
    return process_run(WORDS("bin/strided", "--check-config", "--config", "my.conf"), NULL);
}

#define CHECK(text) check_bytes(text, sizeof(text) - 1)

Test(config, every_spelling_means_the_same)
{
    struct outcome clean =
        CHECK("[daemon]\nlisten = unix:/run/a\nlisten = tcp:[::]:7420\n"
              "[tenants]\ndevice_memory = 8G\nhost_memory = 10%\nlaunch_time = 120\n"
              "kernels = no\n[tenant 1234]\ndevices = cuda:0,cuda:1\nkept = 1536M\n");
    struct outcome messy =
        CHECK("\xef\xbb\xbf; ours\r\n[Daemon]\r\n  Listen=\"UNIX:/run/a\"\r\n\tLISTEN : "
              "tcp:[::]:7420 # all\r\n\r\n"
              "[ tenant  1234 ]\r\n  Devices = CUDA:0  cuda:1,\r\n  kept = 1.5 gb\r\n"
              "[TENANTS]\r\nDevice-Memory = 8 GiB ; each\r\nhost memory = 10 %\r\n"
              "launch_time = 2 Min\r\nkernels = False");
    expect_outcome(clean, 0, "device_memory = 8.0 GiB\nhost_memory = 10%\n");
    expect_outcome(clean, 0, "[tenant 1234]\ndevices = cuda:0 cuda:1 \nkept = 1.5 GiB\n");
    cr_expect_str_eq(messy.text, clean.text);
    struct outcome again = check_bytes(clean.text, strlen(clean.text));
    cr_expect_str_eq(again.text, clean.text);
}

Test(config, a_mistake_names_its_file_and_line)
{
    char long_line[3000] = "[daemon]\nstate = /";
    memset(strchr(long_line, 0), 'a', 2000);
    expect_outcome(check_bytes(long_line, strlen(long_line)), 1, "my.conf:2: the line has over");
    expect_outcome(CHECK("\xff\xfe[\0d\0a\0\n\0"), 1,
                   "my.conf:1: the line has over 1022 bytes, or the file is not saved as UTF-8");
    expect_outcome(CHECK("[tenants]\rkernels = no\r"), 1,
                   "my.conf:1: lines must end with LF or CRLF");
    expect_outcome(CHECK("kept = 1G\n"), 1, "my.conf:1: a setting must be under");
    expect_outcome(CHECK("[tenant]\n\nkept = 1G\n"), 1, "my.conf:3: a setting must be under");
    expect_outcome(CHECK("[tenants]\nkept\nsessions = 0\n"), 1, "my.conf:2: the line is neither");
    expect_outcome(CHECK("[tenants]\nmemory = 1G\n"), 1,
                   "my.conf:2: \"memory\" is no setting of this section, which has allowed,");
    expect_outcome(CHECK("[tenants]\nkept = 1G\nkept = 2G\n"), 1,
                   "my.conf:3: kept is set a second time");
    expect_outcome(CHECK("[tenants]\ndevice_memory = 1,5G\n"), 1,
                   "my.conf:2: device_memory: it takes a size");
    expect_outcome(CHECK("[tenants]\ndevice_memory = 0\n"), 1, "not \"0\"");
    expect_outcome(CHECK("[tenants]\nhost_memory = 150%\n"), 1, "not \"150%\"");
    expect_outcome(CHECK("[tenants]\nlaunch_time = soon\n"), 1, "it takes a time");
    expect_outcome(CHECK("[tenants]\ndevices =\n"), 1, "it takes devices");
    expect_outcome(CHECK("[tenants]\ndevices = gpu0\n"), 1, "it takes devices");
    expect_outcome(CHECK("[daemon]\nlisten = tcp:::1:80\n"), 1, "is not of the form HOST:PORT");
    expect_outcome(CHECK("[daemon]\naccount = root\n"), 1, "an account other than root");
    expect_outcome(CHECK("\n[tenant no-such-account]\n\nkept = 1G\n"), 1,
                   "my.conf:2: there is no account");
    expect_outcome(
        process_run(WORDS("bin/strided", "--listen", "unix:socket", "--config", "absent"), NULL), 1,
        "absent: No such file");
}
