/* `jitfft exec`: runs a program with jitfft's libcufft loaded ahead of NVIDIA's. */
#include "base/integers.h"
#include "runtime/front/arrival.h"
#include "tools/command/commands.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* As a shell has them. */
enum {
    EXIT_NOT_RUNNABLE = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNALLED = 128,
};

/* ---- The command line ---- */

struct launch {
    jitfft_device_options options;
    char **arguments;
};

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_option(int key, char *value, struct argp_state *state)
{
    (void)value;
    struct launch *launch = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &launch->options;
        return 0;
    case ARGP_KEY_ARG:
        launch->arguments = &state->argv[state->next - 1];
        state->next = state->argc;
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "give a program, as in: jitfft exec -- python train.py");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .parser = parse_option,
    .args_doc = "[--] PROGRAM [ARGUMENT]...",
    .doc = "Runs a program, and those that it starts, with their cuFFT calls served by jitfft."
           "\vThe exit status is the program's. If no call arrived, jitfft says so.",
    .children = (const struct argp_child[]){{.argp = &planning_parser}, {0}},
};

/* ---- The program's environment ---- */

static bool set_variable(const char *name, const char *value)
{
    return setenv(name, value, 1) == 0 || FAILURE("cannot set %s: %s", name, strerror(errno));
}

static bool prepend(const char *name, const char *first)
{
    const char *rest = getenv(name);
    char *value = allocate_text("%s%s%s", first, rest && *rest ? ":" : "", rest ? rest : "");
    const bool ok = set_variable(name, value);
    free(value);
    return ok;
}

/* Absolute, since the program may change its folder. */
static bool set_path(const char *name, const char *path)
{
    char here[PATH_MAX] = "";
    if (!path || !*path) {
        return true;
    }
    if (*path != '/' && !getcwd(here, sizeof here)) {
        return FAILURE("cannot name the current folder: %s", strerror(errno));
    }
    char *absolute = allocate_text("%s%s%s", here, *here ? "/" : "", path);
    const bool ok = set_variable(name, absolute);
    free(absolute);
    return ok;
}

/* The library could report a bad setting only as a number, so each is tried here first. */
static bool pass_options(const jitfft_device_options *options)
{
    jitfft_device_options trial = *options;
    trial.target = jitfft_target_name(0);
    trial.log = false;
    jitfft_device *device = NULL;
    REQUIRE(succeeded(jitfft_device_open_with(&trial, &device)));
    jitfft_device_close(device);

    REQUIRE(set_path("JITFFT_CACHE_DIR", options->cache_dir));
    REQUIRE(set_path("JITFFT_RECORD", options->record));
    REQUIRE(set_path("JITFFT_DUMP", options->dump_dir));
    return !options->log || set_variable("JITFFT_LOG", "1");
}

/* It is below libjitfft's own folder, whether installed or in the build tree. */
static bool find_stand_ins(char folder[PATH_MAX])
{
    static const char *const places[] = {"jitfft", "runtime/front"};
    Dl_info library;
    char own[PATH_MAX];
    if (!dladdr(jitfft_version(), &library) || !realpath(library.dli_fname, own)) {
        return FAILURE("cannot tell where libjitfft is");
    }
    const char *parent = dirname(own);
    for (int i = 0; i < COUNT_OF(places); i++) {
        char *place = allocate_text("%s/%s", parent, places[i]);
        const bool is_there = realpath(place, folder);
        free(place);
        if (is_there) {
            return true;
        }
    }
    return FAILURE("jitfft's libcufft is missing: there is no folder %s/jitfft", parent);
}

/* A program's calls name the soname that it was linked with, so each finds its own. */
static bool preload_stand_ins(void)
{
    char folder[PATH_MAX];
    REQUIRE(find_stand_ins(folder));
    if (strpbrk(folder, ":;$")) {
        return FAILURE("the loader cannot take a path with any of :;$ in it: %s", folder);
    }
    /* A space would end a name in LD_PRELOAD, but not one in the search path. */
    const bool is_searched = strchr(folder, ' ');
    REQUIRE(!is_searched || prepend("LD_LIBRARY_PATH", folder));
    bool ok = true;
    for (int major = 10; major <= 12 && ok; major++) {
        char *path = allocate_text("%s/libcufft-%d.so", folder, major);
        ok = access(path, R_OK) == 0
                 ? prepend("LD_PRELOAD", is_searched ? strrchr(path, '/') + 1 : path)
                 : FAILURE("cannot read %s: %s", path, strerror(errno));
        free(path);
    }
    return ok;
}

/* ---- Running it ---- */

static const int passed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

static _Noreturn void become(char **arguments, const char *arrivals)
{
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    execvp(arguments[0], arguments);
    const int error = errno;
    (void)unlink(arrivals);
    failure_set("cannot run %s: %s", arguments[0], strerror(error));
    failure_print();
    _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_RUNNABLE);
}

/* Passes on the signals that another process sends, such as a batch system's. Those of a terminal
 * reach the program by themselves. */
static int wait_for(pid_t child, const sigset_t *signals)
{
    int outcome = 0;
    while (waitpid(child, &outcome, WNOHANG) == 0) {
        siginfo_t info;
        const int number = sigwaitinfo(signals, &info);
        if (number > 0 && number != SIGCHLD && info.si_code != SI_KERNEL) {
            (void)kill(child, number);
        }
    }
    return outcome;
}

static bool run_program(char **arguments, const char *arrivals, int *outcome)
{
    sigset_t signals;
    sigset_t before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (int i = 0; i < COUNT_OF(passed_signals); i++) {
        sigaddset(&signals, passed_signals[i]);
    }
    sigprocmask(SIG_BLOCK, &signals, &before);
    (void)signal(SIGCHLD, SIG_DFL); /* were it ignored, the status would be lost */
    const pid_t child = fork();
    if (child < 0) {
        return FAILURE("cannot start %s: %s", arguments[0], strerror(errno));
    }
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        become(arguments, arrivals);
    }
    *outcome = wait_for(child, &signals);
    return true;
}

static void warn_if_uncalled(const char *arrivals, const char *program)
{
    struct stat facts;
    if (stat(arrivals, &facts) == 0 && facts.st_size == 0) {
        failure_set("no cuFFT call from %s reached jitfft. It made none on this machine, has cuFFT "
                    "linked statically, or dropped LD_PRELOAD",
                    program);
        failure_print();
    }
}

/* Ends by the signal that ended the program, so that a shell sees the same, but with no core. */
static int end_by_signal(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    (void)prctl(PR_SET_DUMPABLE, 0);
    (void)signal(number, SIG_DFL);
    (void)raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    return EXIT_SIGNALLED + number;
}

static bool run_and_watch(char **arguments, int *outcome)
{
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder == '/' ? folder : "/tmp";
    char *arrivals = allocate_text("%s/jitfft-exec-XXXXXX", folder);
    const int file = mkstemp(arrivals);
    bool ok = file >= 0 || FAILURE("cannot make a file in %s: %s", folder, strerror(errno));
    if (ok) {
        close(file);
        ok = set_variable(ARRIVAL_VARIABLE, arrivals) && run_program(arguments, arrivals, outcome);
        if (ok) {
            warn_if_uncalled(arrivals, arguments[0]);
        }
        (void)unlink(arrivals);
    }
    free(arrivals);
    return ok;
}

int command_exec(int argc, char **argv)
{
    struct launch launch = {0};
    options_parse(&parser, argc, argv, &launch);
    int outcome = 0;
    if (!pass_options(&launch.options) || !preload_stand_ins() ||
        !run_and_watch(launch.arguments, &outcome)) {
        return exit_status(false);
    }
    return WIFSIGNALED(outcome) ? end_by_signal(WTERMSIG(outcome)) : WEXITSTATUS(outcome);
}
