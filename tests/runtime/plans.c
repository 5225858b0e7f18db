/* Plans, runs, streams and graphs, on every device that is present or on the one named. `--mock`
 * names the mock driver's GPU. JITFFT_TEST_FILTER chooses tests by a pattern. */
#include "runtime/cuda_driver.h"
#include "runtime/plan.h"
#include "tests/runtime/fixture.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

static const jitfft_desc short_desc = {.n = {SHORT_LENGTH}, .batch = 3};
static const jitfft_desc tabled_desc = {.n = {TABLED_LENGTH}, .batch = 5};
static const jitfft_desc scratch_desc = {.n = {SCRATCH_LENGTH}};

#define skip_unless_cuda() skip_unless(strncmp(device_name, "cuda", 4) == 0, "needs a CUDA device")

/* A plan with a probe to run it on. */
struct rig {
    jitfft_plan *plan;
    struct probe probe;
};

static struct rig rig_create(const struct fixture *fixture, struct probe probe)
{
    struct rig rig = {.probe = probe};
    assert_ok(jitfft_plan_create(fixture->device, &probe.desc, &rig.plan));
    assert_ok(probe_create(fixture->device, &rig.probe));
    return rig;
}

static void rig_check(const struct rig *rig, jitfft_direction direction, double factor)
{
    assert_ok(probe_reset(&rig->probe));
    assert_ok(jitfft_execute(rig->plan, &rig->probe.args));
    assert_ok(probe_check(&rig->probe, direction, factor));
}

static void rig_destroy(struct rig *rig)
{
    probe_destroy(&rig->probe);
    jitfft_plan_destroy(rig->plan);
}

static const struct executable *executable_of(const jitfft_plan *plan)
{
    return atomic_load(&plan->variants[0])->executable;
}

/* ---- One run ---- */

static void scale_and_direction_come_with_the_run(void **state)
{
    static const double forward[] = {1, 1, 1.0 / SHORT_LENGTH, 0.25};
    static const double inverse[] = {1, 1.0 / SHORT_LENGTH, 1, 0.25};
    const struct fixture *fixture = *state;
    for (jitfft_norm norm = JITFFT_NORM_NONE; norm <= JITFFT_NORM_ORTHO; norm++) {
        struct rig rig = rig_create(
            fixture, (struct probe){.desc = {.n = {SHORT_LENGTH}, .norm = norm, .inverse = true}});
        rig_check(&rig, JITFFT_INVERSE, inverse[norm]);
        rig.probe.args.scale = -3;
        rig.probe.args.direction = JITFFT_FORWARD;
        rig_check(&rig, JITFFT_FORWARD, -3 * forward[norm]);
        rig.probe.args.direction = JITFFT_INVERSE;
        rig_check(&rig, JITFFT_INVERSE, -3 * inverse[norm]);
        rig_destroy(&rig);
    }
    assert_int_equal(count_files(&fixture->cache, "*.plan.jitfft", NULL), 1);
}

static void arrays_may_differ_from_the_description(void **state)
{
    const struct probe probes[] = {
        {.desc = tabled_desc, .skew = sizeof(float)},
        {.desc = tabled_desc, .is_in_place = true},
        {.desc = tabled_desc, .skew = sizeof(float), .is_in_place = true},
        {.desc = {.n = {TABLED_LENGTH}, .inplace = true}},
        {.desc = {.n = {1 << 20}}, .is_in_place = true},
    };
    for (int i = 0; i < COUNT_OF(probes); i++) {
        struct rig rig = rig_create(*state, probes[i]);
        rig_check(&rig, JITFFT_FORWARD, 1);
        rig_check(&rig, JITFFT_FORWARD, 1);
        rig_destroy(&rig);
    }
}

static void several_plans_are_all_made_or_none(void **state)
{
    const struct fixture *fixture = *state;
    jitfft_desc descs[] = {short_desc, tabled_desc, {.n = {SHORT_LENGTH}, .in.stride = {2}}};
    jitfft_plan *plans[COUNT_OF(descs)];
    assert_ok(jitfft_plan_create_many(fixture->device, descs, COUNT_OF(descs), plans));
    assert_ok(run_and_check(fixture->device, &descs[0], plans[0]));
    assert_ok(run_and_check(fixture->device, &descs[1], plans[1]));
    for (int i = 0; i < COUNT_OF(descs); i++) {
        jitfft_plan_destroy(plans[i]);
    }

    descs[2].batch = -1;
    assert_fails_with(jitfft_plan_create_many(fixture->device, descs, COUNT_OF(descs), plans),
                      "batch");
    assert_true(!plans[0] && !plans[1] && !plans[2]);
}

static void bad_arguments_are_named(void **state)
{
    const struct fixture *fixture = *state;
    struct rig rig = rig_create(fixture, (struct probe){.desc = short_desc});
    const char *in = rig.probe.args.in;
    char *out = rig.probe.args.out;
    const struct {
        jitfft_args args;
        const char *words;
    } cases[] = {
        {{.out = out}, "args.in is NULL"},
        {{.in = in}, "args.out is NULL"},
        {{.in = in + 1, .out = out}, "not aligned to a 4-byte real"},
        {{.in = in, .out = out, .out_imag = out + 8}, "not split"},
        {{.in = in, .out = out, .scratch = out + 8}, "args.scratch"},
        {{.in = in, .out = out, .scale = NAN}, "args.scale"},
        {{.in = in, .out = out, .direction = 2}, "args.direction is 2"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_fails_with(jitfft_execute(rig.plan, &cases[i].args), cases[i].words);
    }
    assert_fails_with(jitfft_execute(NULL, &rig.probe.args), "plan is NULL");
    assert_fails_with(jitfft_execute(rig.plan, NULL), "args is NULL");

    jitfft_plan *real = rig.plan;
    assert_fails_with(jitfft_plan_create(fixture->device, NULL, &real), "desc is NULL");
    assert_null(real);
    const jitfft_desc packed = {.kind = JITFFT_R2C, .n = {SHORT_LENGTH}, .batch = 3};
    assert_ok(jitfft_plan_create(fixture->device, &packed, &real));
    assert_fails_with(jitfft_execute(real, &(jitfft_args){in, out, .direction = JITFFT_INVERSE}),
                      "R2C");
    jitfft_plan_destroy(real);

    jitfft_plan *split = NULL;
    const jitfft_desc half_split = {.n = {SHORT_LENGTH}, .in.split = true};
    assert_ok(jitfft_plan_create(fixture->device, &half_split, &split));
    assert_fails_with(jitfft_execute(split, &(jitfft_args){.in = out, .in_imag = in, .out = out}),
                      "in place");
    jitfft_plan_destroy(split);

    rig_check(&rig, JITFFT_FORWARD, 1);
    rig_destroy(&rig);
}

static void the_callers_scratch_may_be_dirty_and_is_not_overrun(void **state)
{
    enum {
        GUARD = 4096
    };
    const struct fixture *fixture = *state;
    size_t size = 0;
    assert_ok(jitfft_scratch_size(fixture->device, &short_desc, &size));
    assert_int_equal(size, 0);
    assert_ok(jitfft_scratch_size(fixture->device, &scratch_desc, &size));
    assert_int_equal(device_compile_count(fixture->device), 0);
    struct rig rig = rig_create(fixture, (struct probe){.desc = scratch_desc});
    assert_true(size > 0);
    assert_int_equal(jitfft_plan_scratch_size(rig.plan), size);

    char *dirt = memset(test_malloc(size + GUARD), 0xff, size + GUARD);
    char *after = test_malloc(size + GUARD);
    void **scratch = &rig.probe.args.scratch;
    assert_ok(jitfft_buffer_create(fixture->device, size + GUARD, scratch));
    assert_ok(jitfft_copy(fixture->device, *scratch, dirt, size + GUARD, JITFFT_TO_DEVICE, NULL));
    rig_check(&rig, JITFFT_FORWARD, 1);
    rig_check(&rig, JITFFT_FORWARD, 1);
    assert_ok(
        jitfft_copy(fixture->device, after, *scratch, size + GUARD, JITFFT_FROM_DEVICE, NULL));
    assert_memory_not_equal(after, dirt, size);
    assert_memory_equal(after + size, dirt, GUARD);
    test_free(dirt);
    test_free(after);
    jitfft_buffer_destroy(fixture->device, *scratch);
    *scratch = NULL;

    jitfft_kernel_times times;
    assert_ok(probe_reset(&rig.probe));
    assert_ok(jitfft_execute_timed(rig.plan, &rig.probe.args, &times));
    assert_ok(probe_check(&rig.probe, JITFFT_FORWARD, 1));
    assert_int_equal(times.count, executable_of(rig.plan)->recipe.program.launch_count);
    assert_true(times.kernels[0].seconds > 0 && times.kernels[times.count - 1].blocks > 0);
    rig_destroy(&rig);
}

/* ---- Threads and streams ---- */

struct worker {
    pthread_t thread;
    pthread_barrier_t *start;
    jitfft_device *device;
    struct rig rig;
    jitfft_status status;
};

static void run_together(struct worker *workers, int count, void *(*work)(void *worker))
{
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, (unsigned)count);
    for (int i = 0; i < count; i++) {
        workers[i].start = &start;
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < count; i++) {
        pthread_join(workers[i].thread, NULL);
    }
    pthread_barrier_destroy(&start);
    for (int i = 0; i < count; i++) {
        assert_int_equal(workers[i].status, JITFFT_OK);
    }
}

static void *plan_on_thread(void *argument)
{
    struct worker *worker = argument;
    pthread_barrier_wait(worker->start);
    worker->status = plan_and_check(worker->device, &short_desc);
    return NULL;
}

static void five_threads_compile_once(void **state)
{
    const struct fixture *fixture = *state;
    jitfft_device *other = NULL;
    assert_ok(open_device(fixture, (jitfft_device_options){0}, &other));
    struct worker workers[5];
    for (int i = 0; i < COUNT_OF(workers); i++) {
        workers[i] = (struct worker){.device = i % 2 ? other : fixture->device};
    }
    run_together(workers, COUNT_OF(workers), plan_on_thread);
    assert_int_equal(device_compile_count(fixture->device) + device_compile_count(other), 1);
    jitfft_device_close(other);
}

static void *run_on_thread(void *argument)
{
    struct worker *worker = argument;
    pthread_barrier_wait(worker->start);
    for (int i = 0; i < 3 && worker->status == JITFFT_OK; i++) {
        worker->status = jitfft_execute(worker->rig.plan, &worker->rig.probe.args);
    }
    return NULL;
}

/* The arrays are unaligned, so the streams also race to make that variant. */
static void one_plan_runs_on_several_streams_at_once(void **state)
{
    const struct fixture *fixture = *state;
    jitfft_plan *plan = NULL;
    assert_ok(jitfft_plan_create(fixture->device, &scratch_desc, &plan));
    struct worker workers[3];
    for (int i = 0; i < COUNT_OF(workers); i++) {
        workers[i] = (struct worker){
            .rig = {plan, {.desc = scratch_desc, .seed = (uint64_t)i, .skew = sizeof(float)}}};
        assert_ok(jitfft_stream_create(fixture->device, &workers[i].rig.probe.args.stream));
        assert_ok(probe_create(fixture->device, &workers[i].rig.probe));
    }
    run_together(workers, COUNT_OF(workers), run_on_thread);
    for (int i = 0; i < COUNT_OF(workers); i++) {
        assert_ok(probe_check(&workers[i].rig.probe, JITFFT_FORWARD, 1));
        jitfft_stream_destroy(fixture->device, workers[i].rig.probe.args.stream);
        probe_destroy(&workers[i].rig.probe);
    }
    jitfft_plan_destroy(plan);
}

static jitfft_status plan_and_run(void *context, void *stream)
{
    struct rig *rig = context;
    if (!rig->plan) {
        TRY(jitfft_plan_create(rig->probe.device, &rig->probe.desc, &rig->plan));
    }
    jitfft_args args = rig->probe.args;
    args.stream = stream;
    TRY(jitfft_execute(rig->plan, &args));
    return jitfft_execute(rig->plan, &args);
}

static void planning_and_first_runs_can_be_captured(void **state)
{
    const struct fixture *fixture = *state;
    struct rig rigs[] = {
        {.probe = {.desc = {.n = {131}, .batch = 7}, .skew = sizeof(float)}},
        {.probe = {.desc = scratch_desc}},
    };
    for (int i = 0; i < COUNT_OF(rigs); i++) {
        jitfft_graph *graph = NULL;
        assert_ok(probe_create(fixture->device, &rigs[i].probe));
        assert_ok(jitfft_graph_capture(fixture->device, plan_and_run, &rigs[i], &graph));
        for (; rigs[i].probe.seed < 2; rigs[i].probe.seed++) {
            assert_ok(probe_reset(&rigs[i].probe));
            assert_ok(jitfft_graph_replay(graph, NULL));
            assert_ok(probe_check(&rigs[i].probe, JITFFT_FORWARD, 1));
        }
        jitfft_graph_destroy(graph);
        rig_destroy(&rigs[i]);
    }
}

/* ---- Lifetimes ---- */

static void queued_runs_outlive_their_plan_and_device(void **state)
{
    skip_unless(strncmp(device_name, "opencl", 6) != 0, "an OpenCL buffer goes with its device");
    const struct fixture *fixture = *state;
    const jitfft_desc descs[] = {scratch_desc, {.n = {2}, .batch = 1 << 20}};
    for (int i = 0; i < COUNT_OF(descs); i++) {
        struct probe probe = {.desc = descs[i]};
        jitfft_device *device = NULL;
        jitfft_plan *plan = NULL;
        assert_ok(probe_create(fixture->device, &probe));
        assert_ok(open_device(fixture, (jitfft_device_options){0}, &device));
        assert_ok(jitfft_plan_create(device, &descs[i], &plan));
        jitfft_device_close(device);
        const int runs = is_mocked || strcmp(device_name, "host") == 0 ? 2 : 300;
        for (int run = 1; run <= runs; run++) {
            probe.args.scale = run;
            assert_ok(jitfft_execute(plan, &probe.args));
        }
        jitfft_plan_destroy(plan);
        assert_ok(probe_check(&probe, JITFFT_FORWARD, runs));
        probe_destroy(&probe);
    }
}

static void live_plans_share_kernels_and_tables(void **state)
{
    const struct fixture *fixture = *state;
    static jitfft_plan *plans[4096];
    for (int i = 0; i < COUNT_OF(plans); i++) {
        assert_ok(jitfft_plan_create(fixture->device, &tabled_desc, &plans[i]));
        assert_ptr_equal(executable_of(plans[i]), executable_of(plans[0]));
    }
    assert_true(sizeof(jitfft_plan) < 512);
    assert_ok(run_and_check(fixture->device, &tabled_desc, plans[COUNT_OF(plans) - 1]));
    for (int i = 0; i < COUNT_OF(plans); i++) {
        jitfft_plan_destroy(plans[i]);
    }
}

static void a_sweep_of_batches_compiles_little(void **state)
{
    const struct fixture *fixture = *state;
    for (int batch = 1; batch <= 10000; batch++) {
        jitfft_plan *plan = NULL;
        const jitfft_desc desc = {.n = {64}, .batch = batch};
        assert_ok(jitfft_plan_create(fixture->device, &desc, &plan));
        if (batch % 3333 == 1) {
            assert_ok(run_and_check(fixture->device, &desc, plan));
        }
        jitfft_plan_destroy(plan);
    }
    assert_in_range(device_compile_count(fixture->device), 1, 4);
}

static void a_tuned_choice_is_kept(void **state)
{
    struct fixture *fixture = *state;
    jitfft_desc desc = {.n = {60}, .batch = 100};
    assert_ok(plan_and_check(fixture->device, &desc));
    desc.tune = true;
    assert_ok(plan_and_check(fixture->device, &desc));
    for (int round = 0; round < 2; round++) {
        jitfft_plan *plan = NULL;
        desc.tune = false;
        assert_ok(jitfft_plan_create(fixture->device, &desc, &plan));
        assert_true(executable_of(plan)->recipe.choice.tuned);
        assert_ok(run_and_check(fixture->device, &desc, plan));
        jitfft_plan_destroy(plan);
        reopen(fixture, (jitfft_device_options){0});
    }
    desc.tune = true;
    assert_ok(plan_and_check(fixture->device, &desc));
    assert_int_equal(device_compile_count(fixture->device), 0);
}

/* ---- CUDA only ---- */

enum {
    CUDA_NOT_READY = 600,
};

static void *driver_function(const char *name)
{
    void *function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
    assert_non_null(function);
    return function;
}

static void *current_context(void)
{
    void *context = NULL;
    assert_ok(CUDA(cuCtxGetCurrent, &context));
    return context;
}

static void each_context_gets_its_own_kernels_and_survives_them(void **state)
{
    skip_unless_cuda();
    const struct fixture *fixture = *state;
    int (*create)(void **, unsigned, int) = driver_function("cuCtxCreate_v2");
    int (*destroy)(void *) = driver_function("cuCtxDestroy_v2");
    assert_ok(plan_and_check(fixture->device, &tabled_desc));
    assert_null(current_context());

    void *context = NULL;
    void *memory = NULL;
    assert_int_equal(create(&context, 0, (int)strtol(strchr(device_name, ':') + 1, NULL, 10)), 0);
    assert_int_equal(cuda_shared_functions.cuMemAlloc.call(&memory, sizeof(unsigned)),
                     NVDA_SUCCESS);
    for (int round = 0; round < 2; round++) {
        jitfft_device *device = NULL;
        assert_ok(open_device(fixture, (jitfft_device_options){0}, &device));
        assert_ok(plan_and_check(device, &tabled_desc));
        assert_ok(plan_and_check(fixture->device, &tabled_desc));
        assert_int_equal(device_compile_count(device), 0);
        jitfft_device_close(device);
        assert_ptr_equal(current_context(), context);
    }
    assert_int_equal(cuda_shared_functions.cuMemsetD32Async.call(memory, 7, 1, NULL), NVDA_SUCCESS);
    assert_int_equal(cuda_shared_functions.cuStreamSynchronize.call(NULL), NVDA_SUCCESS);
    assert_int_equal(cuda_shared_functions.cuMemFree.call(memory), NVDA_SUCCESS);
    assert_int_equal(destroy(context), 0);
}

/* The other stream's work takes most of a second. The device must hold the kernels already: the
 * driver waits for every stream whenever it loads one. */
static void a_cached_plan_in_memory_waits_for_no_other_stream(void **state)
{
    skip_unless_cuda();
    const struct fixture *fixture = *state;
    int (*query)(void *) = driver_function("cuStreamQuery");
    const size_t bytes = is_mocked ? 1 : (size_t)4 << 30;
    void *stream = NULL;
    void *buffer = NULL;
    assert_ok(plan_and_check(fixture->device, &tabled_desc));
    assert_ok(jitfft_stream_create(fixture->device, &stream));
    assert_ok(jitfft_buffer_create(fixture->device, 2 * bytes, &buffer));
    for (int i = 0; i < 400; i++) {
        assert_ok(jitfft_copy(fixture->device, (char *)buffer + bytes, buffer, bytes,
                              JITFFT_ON_DEVICE, stream));
    }
    jitfft_plan *plan = NULL;
    assert_ok(jitfft_plan_create(fixture->device, &tabled_desc, &plan));
    jitfft_plan_destroy(plan);
    const int outcome = query(stream);
    jitfft_stream_destroy(fixture->device, stream);
    jitfft_buffer_destroy(fixture->device, buffer);
    assert_int_equal(outcome, CUDA_NOT_READY);
}

static void planning_recovers_from_a_full_device(void **state)
{
    skip_unless_cuda();
    const struct fixture *fixture = *state;
    static void *hoard[4096];
    int count = 0;
    for (size_t size = jitfft_device_describe(fixture->device)->memory_bytes; size >= 1 << 16;) {
        if (jitfft_buffer_create(fixture->device, size, &hoard[count]) == JITFFT_OK) {
            assert_true(++count < COUNT_OF(hoard));
        } else {
            size /= 2;
        }
    }
    jitfft_plan *plan = NULL;
    const jitfft_status status = jitfft_plan_create(fixture->device, &scratch_desc, &plan);
    while (count > 0) {
        jitfft_buffer_destroy(fixture->device, hoard[--count]);
    }
    assert_int_equal(status, JITFFT_ERROR_OUT_OF_MEMORY);
    assert_ok(plan_and_check(fixture->device, &scratch_desc));
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        TEST(scale_and_direction_come_with_the_run),
        TEST(arrays_may_differ_from_the_description),
        TEST(several_plans_are_all_made_or_none),
        TEST(bad_arguments_are_named),
        TEST(the_callers_scratch_may_be_dirty_and_is_not_overrun),
        TEST(five_threads_compile_once),
        TEST(one_plan_runs_on_several_streams_at_once),
        TEST(planning_and_first_runs_can_be_captured),
        TEST(queued_runs_outlive_their_plan_and_device),
        TEST(live_plans_share_kernels_and_tables),
        TEST(a_sweep_of_batches_compiles_little),
        TEST(a_tuned_choice_is_kept),
        TEST(each_context_gets_its_own_kernels_and_survives_them),
        TEST(a_cached_plan_in_memory_waits_for_no_other_stream),
        TEST(planning_recovers_from_a_full_device),
    };
    cmocka_set_test_filter(getenv("JITFFT_TEST_FILTER"));
    if (count > 1) {
        is_mocked = strcmp(arguments[1], "--mock") == 0;
        device_name = is_mocked && count == 2 ? "cuda:0" : arguments[count - 1];
        return cmocka_run_group_tests_name(arguments[1], tests, NULL, NULL);
    }
    jitfft_device_info infos[32];
    const int64_t devices = min64(jitfft_device_list(infos, COUNT_OF(infos)), COUNT_OF(infos));
    int failures = 0;
    for (int i = 0; i < devices; i++) {
        device_name = infos[i].name;
        print_message("%s%s: %s\n", infos[i].available ? "" : "skipped: ", device_name,
                      infos[i].description);
        if (infos[i].available) {
            failures += cmocka_run_group_tests_name(device_name, tests, NULL, NULL);
        }
    }
    return failures != 0;
}
