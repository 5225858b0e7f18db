/* jitfft-opencl-peers: checks and times jitfft beside other ways to transform on an OpenCL device.
 */
#include "base/integers.h"
#include "tools/common/failure.h"
#include "tools/common/options.h"
#include "tools/common/shapes.h"
#include "tools/opencl_bench/contest.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_WORKERS = 16,
};

enum {
    KEY_FROM = 256,
    KEY_DEVICE,
    KEY_RIVAL,
};

struct request {
    struct shape_list list;
    const char *device_name;
    unsigned rivals; /* a bit for each */
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct request *request = state->input;
    const char *names[RIVAL_COUNT + 1] = {NULL};
    switch (key) {
    case ARGP_KEY_ARG:
        shapes_add(&request->list, value);
        break;
    case KEY_FROM:
        shapes_read(&request->list, value);
        break;
    case KEY_DEVICE:
        request->device_name = value;
        break;
    case KEY_RIVAL:
        for (int i = 0; i < RIVAL_COUNT; i++) {
            names[i] = rivals[i]->name;
        }
        request->rivals |= 1U << option_choice(state, "--rival", value, names);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"from", KEY_FROM, "FILE", .doc = "A file with a shape a line"},
            {"device", KEY_DEVICE, "NAME", .doc = "Default: opencl:0"},
            {"rival", KEY_RIVAL, "NAME",
             .doc = "clfft, vkfft or radix4; may be repeated. Default: all"},
            {0},
        },
    .parser = parse_option,
    .args_doc = "[SHAPE]...",
    .doc = "Checks and times jitfft and its rivals. It writes a CSV row of microseconds for each "
           "shape, empty where a rival cannot do it or does it wrong, and then the mean speedups.",
};

/* ---- A process for each shape, which a rival may crash. They plan at once, and run in turn ----
 */

struct worker {
    pid_t process;
    int line; /* a byte on it says "planned", and one back "your turn" */
};

static bool work(const struct request *request, int position, int line, struct result *result)
{
    static struct contest contest;
    char byte = 0;
    return contest_prepare(&contest, request->device_name, &request->list.shapes[position].desc,
                           request->rivals) &&
           write(line, &byte, 1) == 1 && read(line, &byte, 1) == 1 && contest_run(&contest, result);
}

static bool start_worker(const struct request *request, int position, struct result *result,
                         struct worker *worker)
{
    int ends[2];
    (void)fflush(stdout);
    const pid_t process =
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (process < 0) {
        return FAILURE("cannot start a worker: %s", strerror(errno));
    }
    if (process == 0) {
        close(ends[0]);
        dup2(STDERR_FILENO, STDOUT_FILENO); /* the rivals print their complaints */
        if (!work(request, position, ends[1], result)) {
            failure_set("%s: %s", request->list.shapes[position].text, failure_reason());
            failure_print();
        }
        _exit(EXIT_SUCCESS);
    }
    close(ends[1]);
    *worker = (struct worker){process, ends[0]};
    return true;
}

static void print_row(const char *shape, const struct result *result)
{
    printf(strchr(shape, ',') ? "\"%s\"" : "%s", shape);
    for (int i = -1; i < RIVAL_COUNT; i++) {
        const double seconds = i < 0 ? result->seconds : result->rival_seconds[i];
        printf(",");
        if (seconds > 0) {
            printf("%.1f", 1e6 * seconds);
        }
    }
    printf("\n");
}

static bool run_group(const struct request *request, int first, int count, struct result *results)
{
    struct worker workers[MAX_WORKERS];
    char byte = 0;
    for (int i = 0; i < count; i++) {
        REQUIRE(start_worker(request, first + i, &results[first + i], &workers[i]));
    }
    for (int i = 0; i < count; i++) {
        (void)recv(workers[i].line, &byte, 1, 0);
    }
    for (int i = 0; i < count; i++) {
        (void)send(workers[i].line, &byte, 1, MSG_NOSIGNAL);
        waitpid(workers[i].process, NULL, 0);
        close(workers[i].line);
        print_row(request->list.shapes[first + i].text, &results[first + i]);
    }
    return true;
}

static bool summarise(const struct result *results, int count)
{
    for (int rival = 0; rival < RIVAL_COUNT; rival++) {
        double logarithms = 0;
        int shared = 0;
        for (int i = 0; i < count; i++) {
            if (results[i].rival_seconds[rival] > 0) {
                logarithms += log(results[i].rival_seconds[rival] / results[i].seconds);
                shared++;
            }
        }
        if (shared > 0) {
            printf("# %.2f times as fast as %s: the geometric mean of %d shapes\n",
                   exp(logarithms / shared), rivals[rival]->name, shared);
        }
    }
    int failed = 0;
    for (int i = 0; i < count; i++) {
        failed += results[i].seconds == 0;
    }
    return failed == 0 ||
           FAILURE("%d of %d shapes failed, or crashed while planning", failed, count);
}

static bool serve(const struct request *request)
{
    const int count = request->list.count;
    if (count == 0) {
        return FAILURE("no shape was given");
    }
    struct result *results = mmap(NULL, count * sizeof *results, PROT_READ | PROT_WRITE,
                                  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (results == MAP_FAILED) {
        return FAILURE("out of memory");
    }
    printf("shape,jitfft_us");
    for (int i = 0; i < RIVAL_COUNT; i++) {
        printf(",%s_us", rivals[i]->name);
    }
    printf("\n");
    const int group = (int)max64(min64(sysconf(_SC_NPROCESSORS_ONLN), MAX_WORKERS), 1);
    for (int first = 0; first < count; first += group) {
        REQUIRE(run_group(request, first, (int)min64(group, count - first), results));
    }
    return summarise(results, count);
}

int main(int argc, char **argv)
{
    struct request request = {.device_name = "opencl:0"};
    options_parse(&parser, argc, argv, &request);
    request.rivals = request.rivals ? request.rivals : ~0U;
    const bool ok = serve(&request);
    if (!ok) {
        failure_print();
    }
    shapes_free(&request.list);
    return ok && request.list.refused == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
