/* What the benchmark does with one shape. */
#include "tools/bench/steps.h"

#include "base/integers.h"
#include "tools/bench/peer.h"
#include "tools/common/timing.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    /* The two outputs may differ by this many error bounds, since cuFFT promises none. One wrong
     * element in 2^27 is still well above it. */
    AGREEMENT_BOUNDS = 8,
    QUEUED_CALLS = 20,
};

/* Both libraries' plans for one trial, set to run on the same buffers. */
struct contest {
    struct session *session;
    struct trial *trial;
    const struct transform *transform;
    jitfft_plan *plan;
    struct peer_plan peer;
    struct peer_plan mirror; /* for C2R: the R2C that it undoes */
    struct run run;
    struct peer_run peer_run;
};

static bool plan_mirror(struct peer_plan *mirror, const struct transform *transform)
{
    *mirror = (struct peer_plan){0};
    if (transform->desc.kind != JITFFT_C2R) {
        return true;
    }
    struct transform mirrored = *transform;
    mirrored.desc.kind = JITFFT_R2C;
    mirrored.desc.inverse = false;
    mirrored.desc.in = transform->desc.out;
    mirrored.desc.out = transform->desc.in;
    mirrored.in = transform->out;
    mirrored.out = transform->in;
    return peer_plan_create(mirror, &mirrored);
}

/* The input that goes with that output buffer. */
static void *input_for(const struct contest *contest, void *out)
{
    return contest->transform->desc.inplace ? out : contest->session->in;
}

static bool contest_start(struct contest *contest)
{
    struct session *session = contest->session;
    const struct transform *transform = contest->transform;
    REQUIRE(session_fill(session));
    REQUIRE(peer_plan_create(&contest->peer, transform));
    REQUIRE(plan_mirror(&contest->mirror, transform));
    REQUIRE(succeeded(jitfft_plan_create(session->device, &transform->desc, &contest->plan)));
    const int64_t scratch = (int64_t)jitfft_plan_scratch_size(contest->plan);
    const int64_t peer_scratch = (int64_t)contest->peer.scratch_bytes;
    REQUIRE(session_reserve_scratch(
        session, max64(max64(scratch, peer_scratch), (int64_t)contest->mirror.scratch_bytes)));
    contest->trial->figures[JITFFT_SCRATCH] = (double)scratch;
    contest->trial->figures[CUFFT_SCRATCH] = (double)peer_scratch;

    void *in = input_for(contest, session->out);
    contest->run = (struct run){contest->plan, transform_args(transform, in, session->out)};
    contest->run.args.scratch = scratch > 0 ? session->scratch : NULL;
    return peer_run_start(&contest->peer_run, &contest->peer, session->scratch, in, session->out);
}

static bool hold_contest(struct session *session, struct trial *trial,
                         bool (*events)(struct contest *contest))
{
    struct contest contest = {.session = session, .trial = trial, .transform = &trial->transform};
    const bool ok = contest_start(&contest) && events(&contest);
    jitfft_plan_destroy(contest.plan);
    peer_plan_destroy(&contest.peer);
    peer_plan_destroy(&contest.mirror);
    return ok;
}

/* ---- Checking ---- */

static bool run_jitfft(struct contest *contest)
{
    return succeeded(queue_run(&contest->run, contest->session->stream));
}

static bool run_peer(const struct contest *contest, const struct peer_plan *plan, void *in,
                     void *out)
{
    struct peer_run run;
    REQUIRE(peer_run_start(&run, plan, contest->session->scratch, in, out));
    return peer_run_outcome(&run, queue_peer_run(&run, contest->session->stream) == JITFFT_OK);
}

static const void *noise_of(const struct contest *contest)
{
    return contest->session->noise[contest->transform->desc.precision];
}

static bool copy_noise(const struct contest *contest, void *to)
{
    return succeeded(jitfft_copy(contest->session->device, to, noise_of(contest),
                                 transform_bytes(contest->transform), JITFFT_ON_DEVICE,
                                 contest->session->stream));
}

/* The output gets noise too, so that its gaps compare equal and no old result can pass. */
static bool load_noise(const struct contest *contest, void *out)
{
    return copy_noise(contest, out) && copy_noise(contest, contest->session->in);
}

/* The input that both libraries get. cuFFT's C2R is defined only on a real signal's spectrum. */
static bool load_input(const struct contest *contest, void *out)
{
    REQUIRE(load_noise(contest, out));
    if (contest->mirror.made) {
        REQUIRE(run_peer(contest, &contest->mirror, out, input_for(contest, out)));
        REQUIRE(contest->transform->desc.inplace || copy_noise(contest, out));
    }
    return true;
}

static bool sample_error(const struct contest *contest, const void *out, enum figure figure)
{
    return reference_check(&contest->trial->reference, contest->transform, contest->session->device,
                           contest->session->stream, out, &contest->trial->figures[figure]);
}

static bool check_against_reference(struct contest *contest)
{
    const struct session *session = contest->session;
    const struct transform *transform = contest->transform;
    REQUIRE(load_noise(contest, session->out) && run_jitfft(contest));
    REQUIRE(sample_error(contest, session->out, JITFFT_ERROR));

    double change = 0;
    REQUIRE(peer_difference(session->stream, transform->desc.precision, session->in,
                            noise_of(contest), transform->in.bytes, &change));
    return change == 0 || FAILURE("jitfft changed its input");
}

/* Out of place, the output that is compared is that of the last timed run. */
static bool check_against_peer(struct contest *contest)
{
    const struct session *session = contest->session;
    const struct transform *transform = contest->transform;
    if (transform->desc.inplace) {
        REQUIRE(load_input(contest, session->out) && run_jitfft(contest));
    }
    REQUIRE(load_input(contest, session->peer_out));
    REQUIRE(run_peer(contest, &contest->peer, input_for(contest, session->peer_out),
                     session->peer_out));
    if (!contest->mirror.made) {
        /* For the record: cuFFT is not held to the bound. */
        (void)sample_error(contest, session->peer_out, CUFFT_ERROR);
    } else if (transform->desc.inplace) {
        /* The rows' padding may hold anything, so their spectra are compared instead. */
        REQUIRE(run_peer(contest, &contest->mirror, session->out, session->out));
        REQUIRE(run_peer(contest, &contest->mirror, session->peer_out, session->peer_out));
    }

    double *difference = &contest->trial->figures[DIFFERENCE];
    REQUIRE(peer_difference(session->stream, transform->desc.precision, session->out,
                            session->peer_out, transform->out.bytes, difference));
    return *difference <= AGREEMENT_BOUNDS * error_bound(transform) ||
           FAILURE("the output differs from cuFFT's by %.3g", *difference);
}

/* A wrong answer fails the trial, but its times still tell a developer something. */
static bool judge(struct contest *contest, bool (*check)(struct contest *contest))
{
    if (check(contest)) {
        return true;
    }
    trial_fail(contest->trial);
    return session_is_usable(contest->session);
}

/* ---- Timing runs ---- */

static void note_kernels(const struct contest *contest)
{
    jitfft_args args = contest->run.args;
    args.stream = contest->session->stream;
    jitfft_kernel_times times = {0};
    if (jitfft_execute_timed(contest->plan, &args, &times) != JITFFT_OK) {
        return;
    }
    char *text = contest->trial->kernels;
    for (int i = 0; i < times.count; i++) {
        const size_t used = strlen(text);
        (void)snprintf(text + used, sizeof contest->trial->kernels - used,
                       "%s%.1fus %" PRId64 "x%d %dB c%d", i > 0 ? " + " : "",
                       times.kernels[i].seconds * 1e6, times.kernels[i].blocks,
                       times.kernels[i].threads, times.kernels[i].local_bytes,
                       times.kernels[i].cluster_blocks);
    }
}

static void note_times(struct contest *contest, double copy, double peer, double own)
{
    struct trial *trial = contest->trial;
    trial->figures[COPY_US] = copy * 1e6;
    trial->figures[CUFFT_US] = peer * 1e6;
    trial->figures[JITFFT_US] = own * 1e6;
    trial->figures[CUFFT_FLOORS] = peer / copy;
    trial->figures[JITFFT_FLOORS] = own / copy;
    trial->figures[SPEEDUP] = peer / own;
    trial->figures[ERROR_BOUND] = error_bound(contest->transform);
    for (int card = 0; card < CARD_COUNT; card++) {
        if (strstr(trial->card, recorded_cards[card]) && trial->recorded_us[card] > 0) {
            trial->figures[VKFFT_US] = trial->recorded_us[card];
        }
    }
}

static bool compare(struct contest *contest)
{
    const struct session *session = contest->session;
    const struct stopwatch stopwatch = {session->device, session->stream, contest->transform};
    double copy = 0;
    double peer = 0;
    double own = 0;
    REQUIRE(load_noise(contest, session->out));
    REQUIRE(time_floor(&stopwatch, session->out, session->in, &copy));
    REQUIRE(load_input(contest, session->out));
    REQUIRE(peer_run_outcome(&contest->peer_run,
                             time_work(&stopwatch, queue_peer_run, &contest->peer_run, &peer)));

    REQUIRE(judge(contest, check_against_reference));
    REQUIRE(load_input(contest, session->out));
    REQUIRE(time_work(&stopwatch, queue_run, &contest->run, &own));
    note_times(contest, copy, peer, own);
    REQUIRE(judge(contest, check_against_peer));
    note_kernels(contest);
    return true;
}

static bool time_calls(const struct session *session, jitfft_work *work, void *context,
                       double *microseconds)
{
    double samples[TIMING_SAMPLES];
    for (int i = 0; i < TIMING_SAMPLES; i++) {
        const double start = clock_seconds();
        for (int call = 0; call < QUEUED_CALLS; call++) {
            REQUIRE(succeeded(work(context, session->stream)));
        }
        samples[i] = (clock_seconds() - start) / QUEUED_CALLS;
        REQUIRE(succeeded(jitfft_stream_wait(session->device, session->stream)));
    }
    *microseconds = quantile(samples, TIMING_SAMPLES, 0.5) * 1e6;
    return true;
}

static bool compare_calls(struct contest *contest)
{
    const struct session *session = contest->session;
    double *figures = contest->trial->figures;
    REQUIRE(check_against_reference(contest));
    REQUIRE(load_noise(contest, session->out));
    REQUIRE(time_calls(session, queue_run, &contest->run, &figures[JITFFT_CALL_US]));
    return peer_run_outcome(
        &contest->peer_run,
        time_calls(session, queue_peer_run, &contest->peer_run, &figures[CUFFT_CALL_US]));
}

/* ---- The steps ---- */

static bool open_for(struct session *session, struct trial *trial)
{
    REQUIRE(session_open(session));
    (void)snprintf(trial->card, sizeof trial->card, "%s",
                   jitfft_device_describe(session->device)->description);
    return true;
}

static bool time_peer_plan(const struct transform *transform, double unit, double *time)
{
    struct peer_plan plan;
    const double start = clock_seconds();
    const bool ok = peer_plan_create(&plan, transform);
    *time = (clock_seconds() - start) / unit;
    peer_plan_destroy(&plan);
    return ok;
}

static bool time_plan(const struct session *session, const struct transform *transform, double unit,
                      double *time)
{
    jitfft_plan *plan = NULL;
    const double start = clock_seconds();
    const bool ok = succeeded(jitfft_plan_create(session->device, &transform->desc, &plan));
    *time = (clock_seconds() - start) / unit;
    jitfft_plan_destroy(plan);
    return ok;
}

/* jitfft's figure follows cuFFT's. */
static bool time_plans(struct session *session, struct trial *trial, double unit, enum figure peer)
{
    return open_for(session, trial) &&
           time_peer_plan(&trial->transform, unit, &trial->figures[peer]) &&
           time_plan(session, &trial->transform, unit, &trial->figures[peer + 1]);
}

bool step_plan_cold(struct session *session, struct trial *trial)
{
    return time_plans(session, trial, 1e-3, CUFFT_COLD_MS);
}

bool step_plan_cached(struct session *session, struct trial *trial)
{
    return time_plans(session, trial, 1e-3, CUFFT_DISK_MS) &&
           time_plans(session, trial, 1e-6, CUFFT_AGAIN_US);
}

bool step_prepare(struct session *session, struct trial *trial)
{
    REQUIRE(time_plans(session, trial, 1e-3, CUFFT_COLD_MS));
    reference_compute(&trial->reference, &trial->transform);
    return true;
}

bool step_compare(struct session *session, struct trial *trial)
{
    return hold_contest(session, trial, compare);
}

bool step_call(struct session *session, struct trial *trial)
{
    return hold_contest(session, trial, compare_calls);
}
