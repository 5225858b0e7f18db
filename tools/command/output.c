/* Writes a result whole or not at all, and never over its input. */
#include "tools/command/output.h"

#include "base/integers.h"
#include "tools/common/failure.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The file that is written aside. A signal handler removes it. */
static char draft[PATH_MAX];

static bool is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

static bool has_ending(const char *path, const char *ending)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ending) == 0;
}

static bool find_file(const char *path, int standard, struct stat *status)
{
    return (is_standard(path) ? fstat(standard, status) : stat(path, status)) == 0;
}

/* Pipes, terminals and devices cannot be replaced, only written to. */
static bool is_stream(const char *path)
{
    struct stat status;
    return is_standard(path) || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

bool output_check(const char *path, const char *input)
{
    struct stat in;
    struct stat out;
    if (input && find_file(input, STDIN_FILENO, &in) && find_file(path, STDOUT_FILENO, &out) &&
        S_ISREG(in.st_mode) && in.st_dev == out.st_dev && in.st_ino == out.st_ino) {
        return FAILURE("the output, %s, is the input: give it another name", path);
    }
    return is_stream(path) || has_ending(path, ".npy") || has_ending(path, ".csv") ||
           FAILURE("the output's name, %s, must end in .npy or .csv", path);
}

bool outputs_are_one(const char *path, const char *other)
{
    const char *const paths[] = {path, other};
    struct stat places[2];
    const char *names[2];
    for (int i = 0; i < 2; i++) {
        const bool exists = find_file(paths[i], STDOUT_FILENO, &places[i]);
        names[i] = exists ? "" : basename(paths[i]);
        char *folder = allocate_text("%.*s.", (int)(basename(paths[i]) - paths[i]), paths[i]);
        const bool is_known = exists || stat(folder, &places[i]) == 0;
        free(folder);
        REQUIRE(is_known);
    }
    return places[0].st_dev == places[1].st_dev && places[0].st_ino == places[1].st_ino &&
           strcmp(names[0], names[1]) == 0;
}

/* Closes the file. If it fails, errno says why. */
static bool write_and_close(FILE *file, const char *path, const struct array *array, bool durable)
{
    (has_ending(path, ".npy") ? npy_write : csv_write)(file, array);
    const bool written =
        fflush(file) == 0 && !ferror(file) && (!durable || fsync(fileno(file)) == 0);
    const int error = errno;
    const bool closed = file == stdout || fclose(file) == 0;
    errno = written ? errno : error;
    return written && closed;
}

static void remove_draft_and_die(int number)
{
    unlink(draft);
    (void)raise(number);
}

static void guard_draft(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGTERM};
    for (int i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
            action =
                (struct sigaction){.sa_handler = remove_draft_and_die, .sa_flags = SA_RESETHAND};
            sigaction(endings[i], &action, NULL);
        }
    }
    /* A file size limit then fails the write, as a full disk does. */
    (void)signal(SIGXFSZ, SIG_IGN);
}

static mode_t permissions_for(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0) {
        return status.st_mode & ACCESSPERMS;
    }
    const mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

static bool replace_file(const char *path, const struct array *array)
{
    /* A link keeps pointing where it did. */
    char resolved[PATH_MAX];
    const char *place = realpath(path, resolved) ? resolved : path;
    REQUIRE(access(place, W_OK) == 0 || errno == ENOENT);
    const char *slash = strrchr(place, '/');
    (void)snprintf(draft, sizeof draft, "%.*s.jitfft-XXXXXX", slash ? (int)(slash + 1 - place) : 0,
                   place);
    guard_draft();
    const int descriptor = mkstemp(draft);
    REQUIRE(descriptor >= 0);

    /* Some file systems have no permissions. */
    (void)fchmod(descriptor, permissions_for(place));
    FILE *file = fdopen(descriptor, "wb");
    if (file && write_and_close(file, path, array, true) && rename(draft, place) == 0) {
        return true;
    }
    const int error = errno;
    unlink(draft);
    errno = error;
    return false;
}

static bool write_stream(const char *path, const struct array *array)
{
    FILE *file = is_standard(path) ? stdout : fopen(path, "wb");
    return file && write_and_close(file, path, array, false);
}

bool output_write(const char *path, const struct array *array)
{
    return (is_stream(path) ? write_stream(path, array) : replace_file(path, array)) ||
           FAILURE("cannot write %s: %s", is_standard(path) ? "the standard output" : path,
                   strerror(errno));
}
