/* Runs NVIDIA's assembler, so that a cache warmed without a GPU leaves its driver nothing to do. */
#include "runtime/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool spawn(const char *architecture, int input, int output, pid_t *child)
{
    char *arguments[] = {
        "ptxas", "-arch", (char *)architecture, "-o", "/proc/self/fd/1", "/proc/self/fd/0", NULL,
    };
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0) {
        return false;
    }
    const bool started =
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) == 0 &&
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
        posix_spawnp(child, arguments[0], &actions, NULL, arguments, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return started;
}

/* If the caller's SIGCHLD handling takes the status first, the output is not trusted. */
static bool ends_well(pid_t child)
{
    int status = 0;
    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR) {
            return false;
        }
    }
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

bool run_ptxas(const char *architecture, struct bytes ptx, struct bytes *cubin)
{
    const int files[] = {memfd_create("ptx", MFD_CLOEXEC), memfd_create("cubin", MFD_CLOEXEC)};
    pid_t child = 0;
    struct stat output;
    const bool assembled = files[0] >= 0 && files[1] >= 0 &&
                           file_write(files[0], ptx.data, ptx.size) == 0 &&
                           spawn(architecture, files[0], files[1], &child) && ends_well(child) &&
                           fstat(files[1], &output) == 0 && output.st_size > 0 &&
                           file_read(files[1], (size_t)output.st_size, cubin) == 0;
    for (int i = 0; i < COUNT_OF(files); i++) {
        if (files[i] >= 0) {
            close(files[i]);
        }
    }
    return assembled;
}
