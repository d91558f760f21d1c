// The cache of built programs on disk: a valid entry is used, and any other is built again.
#define _POSIX_C_SOURCE 200809L
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backends/opencl/device/cache.h"
#include "tests/backends/opencl/driver.h"
#include "tests/backends/opencl/scenes.h"
#include "tests/support/suite.h"

enum { PROGRAMS = 3 }; // The utility kernels, the effect of the self-test, and the one that is played.

static char folder[] = "/tmp/mote-cache-XXXXXX";

typedef struct TestPath {
    char text[128];
} TestPath;

static TestPath in_folder(const char *name) {
    TestPath path;
    snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
    return path;
}

static glob_t find(const char *pattern) {
    glob_t files = {0};
    glob(in_folder(pattern).text, 0, NULL, &files);
    return files;
}

static size_t count_files(const char *pattern) {
    glob_t files = find(pattern);
    size_t count = files.gl_pathc;
    globfree(&files);
    return count;
}

static void make_folder(void) { ck_assert_ptr_nonnull(mkdtemp(folder)); }

static void remove_folder(void) {
    static const char *const deepest_first[] = {"*/*/*", "*/*", "*", ""};
    for (size_t depth = 0; depth < 4; depth++) {
        glob_t files = find(deepest_first[depth]);
        for (size_t i = 0; i < files.gl_pathc; i++) {
            ck_assert_int_eq(remove(files.gl_pathv[i]), 0);
        }
        globfree(&files);
    }
}

// Returns how many programs had to be built from source.
static int play_with(MoteOpenclDesc desc) {
    MoteError error = {0};
    driver.sources = 0;
    MoteBackend *device = mote_backend_create_opencl(&desc, &error);
    ck_assert_msg(device != NULL, "%s", error.message);
    scene_check((Scene){.source = DYING_EFFECT, .count = 300}, device);
    mote_backend_destroy(device);
    return driver.sources;
}

static int play(void) { return play_with((MoteOpenclDesc){.cache_folder = folder}); }

static void assert_rebuilt_once(void) {
    ck_assert_int_eq(play(), PROGRAMS);
    ck_assert_int_eq(play(), 0);
}

static off_t size_of(const char *path) {
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    return status.st_size;
}

static void flip_byte(const char *path, off_t at) {
    int file = open(path, O_RDWR);
    unsigned char byte = 0;
    ck_assert_int_eq(pread(file, &byte, 1, at), 1);
    byte ^= 1U;
    ck_assert(pwrite(file, &byte, 1, at) == 1 && close(file) == 0);
}

static void flip_first_byte(const char *path) { flip_byte(path, 0); }
static void flip_last_byte(const char *path) { flip_byte(path, size_of(path) - 1); }
static void empty(const char *path) { ck_assert_int_eq(truncate(path, 0), 0); }
static void cut_short(const char *path) { ck_assert_int_eq(truncate(path, size_of(path) / 2), 0); }
static void lengthen(const char *path) { ck_assert_int_eq(truncate(path, size_of(path) + 1), 0); }
static void let_anyone_write(const char *path) { ck_assert_int_eq(chmod(path, 0666), 0); }
static void turn_into_pipe(const char *path) { ck_assert(remove(path) == 0 && mkfifo(path, 0600) == 0); }

START_TEST(a_damaged_entry_never_reaches_the_driver_and_is_rebuilt) {
    void (*const damages[])(const char *) = {flip_first_byte, flip_last_byte,   empty,         cut_short,
                                             lengthen,        let_anyone_write, turn_into_pipe};
    assert_rebuilt_once();
    glob_t files = find("*");
    ck_assert_uint_eq(files.gl_pathc, PROGRAMS);
    for (size_t i = 0; i < sizeof damages / sizeof *damages; i++) {
        for (size_t file = 0; file < PROGRAMS; file++) {
            damages[i](files.gl_pathv[file]);
        }
        driver.binaries = 0;
        assert_rebuilt_once();
        ck_assert_int_eq(driver.binaries, PROGRAMS);
    }
    ck_assert_int_eq(rename(files.gl_pathv[0], files.gl_pathv[1]), 0); // The entry is intact, but another program's.
    ck_assert_int_eq(play(), 2);
    globfree(&files);
}
END_TEST

START_TEST(a_stale_entry_is_rebuilt) {
    assert_rebuilt_once();
    driver.version = "a later one";
    assert_rebuilt_once();
    driver.refuses_binaries = 1;
    ck_assert_int_eq(play(), PROGRAMS);
}
END_TEST

START_TEST(the_default_folder_is_among_the_users_caches_unless_turned_off) {
    mote_backend_destroy(open_device((MoteOpenclDesc){0})); // The driver has now chosen its own folder.
    setenv("XDG_CACHE_HOME", folder, 1);
    play_with((MoteOpenclDesc){.no_cache = true});
    ck_assert_uint_eq(count_files("*"), 0);
    play_with((MoteOpenclDesc){0});
    ck_assert_uint_eq(count_files("mote/opencl/*"), PROGRAMS);
}
END_TEST

static void make_file(const char *name, time_t last_used) {
    int file = open(in_folder(name).text, O_CREAT | O_WRONLY, 0600);
    const struct timespec times[2] = {{last_used, 0}, {last_used, 0}};
    ck_assert(futimens(file, times) == 0 && close(file) == 0);
}

START_TEST(a_folder_that_cannot_be_made_costs_only_time) {
    make_file("file", 1);
    ck_assert_int_eq(play_with((MoteOpenclDesc){.cache_folder = in_folder("file/cache").text}), PROGRAMS);
}
END_TEST

START_TEST(a_full_cache_loses_its_oldest_entries_and_no_other_file) {
    make_file("notes.txt", 1);
    for (unsigned i = 0; i < MOTE_CL_MAX_CACHE_ENTRIES; i++) {
        char name[64];
        snprintf(name, sizeof name, "%032x.motecl", i);
        make_file(name, 1000 + i);
    }
    assert_rebuilt_once();
    ck_assert_uint_eq(count_files("*.motecl"), MOTE_CL_MAX_CACHE_ENTRIES);
    ck_assert_uint_eq(count_files("0000000000000000000000000000000[01].motecl"), 0);
    ck_assert_uint_eq(count_files("notes.txt"), 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, make_folder, remove_folder);
    tcase_add_test(tests, a_damaged_entry_never_reaches_the_driver_and_is_rebuilt);
    tcase_add_test(tests, a_stale_entry_is_rebuilt);
    tcase_add_test(tests, the_default_folder_is_among_the_users_caches_unless_turned_off);
    tcase_add_test(tests, a_folder_that_cannot_be_made_costs_only_time);
    tcase_add_test(tests, a_full_cache_loses_its_oldest_entries_and_no_other_file);
}
