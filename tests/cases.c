/* Transforms that other FFT libraries have got wrong, in the interpreter and on each device. An
 * argument chooses tests by a pattern. */
#include "base/error.h"
#include "runtime/internal.h"
#include "tests/checker/campaign.h"
#include "tests/checker/devices.h"
#include "tests/suite.h"

#include <math.h>

#define GIB (UINT64_C(1) << 30)

static struct trial trial_of(const char *shape)
{
    struct trial trial = {.seed = 1};
    assert_ok(jitfft_shape_parse(shape, &trial.desc));
    trial.is_skewed = trial.desc.unaligned;
    return trial;
}

/* Every plan on a device runs three times. */
static void add_on_devices(struct campaign *campaign, const struct devices *devices,
                           struct trial trial)
{
    for (int i = 0; i < devices->count; i++) {
        if (!devices->is_narrowed[i]) {
            struct venue venue = device_venue(devices->all[i]);
            venue.reruns = 2;
            campaign_add(campaign, trial, venue);
        }
    }
}

/* `manner` gives all but the description. */
static void check_everywhere(void **state, struct trial manner, const char *const *shapes)
{
    struct campaign campaign = {0};
    for (; *shapes; shapes++) {
        const struct trial parsed = trial_of(*shapes);
        struct trial trial = manner;
        trial.desc = parsed.desc;
        trial.is_skewed |= parsed.is_skewed;
        struct venue crowded = interpreter_venue("sm_90");
        crowded.planned_points = 1 << 26;
        campaign_add(&campaign, trial, crowded);
        campaign_add(&campaign, trial, interpreter_venue("sm_75"));
        add_on_devices(&campaign, *state, trial);
    }
    assert_int_equal(campaign_failures(&campaign), 0);
}

#define CHECK(manner, ...) check_everywhere(state, manner, (const char *const[]){__VA_ARGS__, NULL})

static const struct trial plainly = {.seed = 1};

static void a_plan_runs_again_and_again(void **state)
{
    CHECK(plainly, "c2c:f32:6202:batch=12:inplace", "c2c:f32:6203:batch=12:inplace",
          "c2c:f32:6204:batch=12:inplace");
}

static void each_pass_uses_the_right_strides(void **state)
{
    CHECK(plainly, "c2c:f32:4x4x4:batch=2:istride=16,4,1:ostride=4,16,1",
          "c2c:f32:40x40x40:batch=2:istride=1600,40,1:ostride=40,1600,1",
          "c2c:f32:4096:batch=2:istride=2:ostride=2",
          "c2c:f32:4x4:batch=4:istride=4,16:idist=1:ostride=4,16:odist=1",
          "c2c:f32:4x4:batch=4:inverse:istride=4,16:idist=1:ostride=4,16:odist=1");
}

static void lengths_of_one_are_copies(void **state)
{
    CHECK(plainly, "c2c:f32:1", "c2c:f64:1x1:inverse:inplace", "c2c:f16:1:isplit:ostride=3",
          "r2c:f32:1", "c2r:f32:1x1", "c2c:f32:1x5:skip=1");
}

static void even_real_lengths_take_odd_strides(void **state)
{
    CHECK(plainly, "r2c:f32:64:batch=5:idist=65", "c2r:f32:64:batch=5:odist=67",
          "r2c:f64:6x32:batch=3:istride=33,1", "c2r:f64:6x32:batch=3:ostride=35,1",
          "r2c:f32:1000:batch=2:istride=3");
}

static void arrays_may_be_aligned_to_one_real(void **state)
{
    CHECK(plainly, "r2c:f64:35x35x35:unaligned", "r2c:f64:36x36:unaligned",
          "c2r:f32:512:batch=3:unaligned", "c2c:f16:100:batch=3:unaligned");
}

static void overlapping_outputs_are_refused(void **state)
{
    const struct devices *devices = *state;
    const jitfft_desc desc = {
        .kind = JITFFT_R2C, .n = {4}, .batch = 4, .out = {.stride = {3}, .distance = 1}};
    for (int i = 0; i < devices->count; i++) {
        jitfft_plan *plan = NULL;
        assert_fails_with(jitfft_plan_create(devices->all[i], &desc, &plan), "overlap");
    }
}

/* Noise has imaginary parts at zero and at the highest frequency, and is nowhere Hermitian. */
static void c2r_gives_numpys_answer_and_keeps_its_input(void **state)
{
    CHECK(plainly, "c2r:f32:8192", "c2r:f64:8191", "c2r:f32:2x2", "c2r:f32:30x17:batch=2",
          "c2r:f64:12x10x8", "c2r:f32:256x256", "c2r:f32:65536");
}

static void nothing_leaks_between_members(void **state)
{
    const struct trial spoiled[] = {{.spoiler = NAN}, {.spoiler = 1e30}};
    for (int i = 0; i < COUNT_OF(spoiled); i++) {
        CHECK(spoiled[i], "r2c:f32:15:batch=9", "c2r:f32:15:batch=9", "r2c:f32:1001:batch=4",
              "c2r:f32:131:batch=5", "r2c:f32:9x7:batch=3", "c2c:f32:47:batch=7");
    }
}

static void half_precision_is_scaled_before_it_is_rounded(void **state)
{
    const struct trial positive = {.is_positive = true};
    CHECK(positive, "r2c:f16:64x64x64:norm=forward");
}

static bool has_memory(jitfft_device *device, uint64_t bytes)
{
    const jitfft_device_info *info = jitfft_device_describe(device);
    if (info->memory_bytes < bytes) {
        print_message("Not on %s: it takes %d GiB.\n", info->name, (int)(bytes / GIB));
    }
    return info->memory_bytes >= bytes;
}

static void check_or_skip(struct campaign *campaign)
{
    if (campaign->count == 0) {
        skip();
    }
    assert_int_equal(campaign_failures(campaign), 0);
}

static void large_transforms_split_deeply(void **state)
{
    static const char *const shapes[] = {
        "c2c:f32:5999x5999:inplace", "c2c:f32:40353607",   "c2c:f32:47045881",
        "r2c:f64:284x284x284",       "c2c:f32:33554432x1", "c2c:f32:33554432x1x1:inverse",
        "c2c:f32:16777216",          "c2c:f32:8388608",    "c2c:f64:4194304",
        "c2c:f32:2097152",
    };
    const struct devices *devices = *state;
    struct campaign campaign = {0};
    for (int i = 0; i < devices->count; i++) {
        if (!devices->is_narrowed[i] && has_memory(devices->all[i], 12 * GIB)) {
            for (int k = 0; k < COUNT_OF(shapes); k++) {
                campaign_add(&campaign, trial_of(shapes[k]), device_venue(devices->all[i]));
            }
        }
    }
    check_or_skip(&campaign);
}

/* ---- Beyond 32-bit offsets: a few members are checked, as the last of a huge batch ---- */

struct huge {
    const struct trial *trial;
    jitfft_device *device;
    jitfft_desc desc;
    void *buffers[ARRAY_COUNT];
};

static jitfft_status copy_members(const struct huge *huge, const struct arrays *arrays,
                                  enum buffer buffer)
{
    const jitfft_desc *few = &huge->trial->desc;
    const bool is_input = buffer == BUFFER_IN;
    const bool is_real = few->kind == (is_input ? JITFFT_R2C : JITFFT_C2R);
    const int64_t element = (int64_t)precision_bytes(few->precision) * (is_real ? 1 : 2);
    const int64_t bytes = element * (is_input ? few->in : few->out).distance;
    const int64_t distance = element * (is_input ? huge->desc.in : huge->desc.out).distance;
    for (int64_t member = 0; member < few->batch; member++) {
        char *near = arrays->data[buffer].start + member * bytes;
        char *far =
            (char *)huge->buffers[buffer] + (huge->desc.batch - few->batch + member) * distance;
        TRY(is_input ? jitfft_copy(huge->device, far, near, bytes, JITFFT_TO_DEVICE, NULL)
                     : jitfft_copy(huge->device, near, far, bytes, JITFFT_FROM_DEVICE, NULL));
    }
    return JITFFT_OK;
}

static jitfft_status run_huge_steps(struct huge *huge, const struct arrays *arrays,
                                    jitfft_plan **plan)
{
    size_t in_bytes = 0;
    size_t out_bytes = 0;
    TRY(jitfft_desc_extents(&huge->desc, &in_bytes, &out_bytes));
    TRY(jitfft_buffer_create(huge->device, in_bytes, &huge->buffers[BUFFER_IN]));
    TRY(jitfft_buffer_create(huge->device, out_bytes, &huge->buffers[BUFFER_OUT]));
    TRY(jitfft_plan_create(huge->device, &huge->desc, plan));
    TRY(copy_members(huge, arrays, BUFFER_IN));
    TRY(execute_trial(*plan, huge->trial, huge->buffers, NULL));
    return copy_members(huge, arrays, BUFFER_OUT);
}

static jitfft_status run_huge(const struct trial *trial, const struct arrays *arrays,
                              jitfft_desc desc)
{
    const struct venue *venue = trial->context;
    struct huge huge = {.trial = trial, .device = venue->device, .desc = desc};
    jitfft_plan *plan = NULL;
    const jitfft_status status = run_huge_steps(&huge, arrays, &plan);
    jitfft_plan_destroy(plan);
    jitfft_buffer_destroy(huge.device, huge.buffers[BUFFER_IN]);
    jitfft_buffer_destroy(huge.device, huge.buffers[BUFFER_OUT]);
    return status;
}

/* The batch grows to the venue's planned points. */
static jitfft_status run_last_of_many(struct arena *arena, const struct trial *trial,
                                      const struct arrays *arrays)
{
    (void)arena;
    jitfft_desc desc = trial->desc;
    desc.batch = ((const struct venue *)trial->context)->planned_points / desc.in.distance;
    return run_huge(trial, arrays, desc);
}

/* The pages between the members are never touched, so this is quick on the host too. */
static jitfft_status run_far_apart(struct arena *arena, const struct trial *trial,
                                   const struct arrays *arrays)
{
    (void)arena;
    jitfft_desc desc = trial->desc;
    desc.in.distance = desc.out.distance = (INT64_C(1) << 31) / (desc.batch - 1) + 2;
    return run_huge(trial, arrays, desc);
}

static void check_one_at_a_time(void **state, const char *shape, runner *run, int64_t points,
                                uint64_t bytes, int *checked)
{
    const struct devices *devices = *state;
    for (int i = 0; i < devices->count; i++) {
        struct venue venue = device_venue(devices->all[i]);
        venue.planned_points = points;
        if (points && venue.profile.target == TARGET_HOST && !devices->is_narrowed[i]) {
            print_message("Not on the host: %s would take minutes.\n", shape);
        } else if (!devices->is_narrowed[i] && has_memory(venue.device, bytes)) {
            struct trial trial = trial_of(shape);
            trial.run = run;
            trial.context = &venue;
            assert_ok(check_trial(&trial, NULL));
            ++*checked;
        }
    }
}

static void huge_distances_do_not_overflow(void **state)
{
    static const char *const shapes[] = {
        "c2c:f16:64:batch=2",    "c2c:f16:64:batch=33",    "r2c:f16:800:batch=5",
        "c2r:f16:45x45:batch=3", "c2c:f16:131072:batch=3", "c2c:f16:1009:batch=3",
    };
    int checked = 0;
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        check_one_at_a_time(state, shapes[i], run_far_apart, 0, 20 * GIB, &checked);
    }
    if (!checked) {
        skip();
    }
}

static void huge_batches_do_not_overflow(void **state)
{
    int checked = 0;
    check_one_at_a_time(state, "r2c:f32:800:batch=100", run_last_of_many, INT64_C(800) * 5524996,
                        40 * GIB, &checked);
    check_one_at_a_time(state, "c2c:f32:900x900x900:norm=ortho", run_last_of_many,
                        INT64_C(900) * 900 * 900 * 3, 60 * GIB, &checked);
    if (!checked) {
        skip();
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plan_runs_again_and_again),
        cmocka_unit_test(each_pass_uses_the_right_strides),
        cmocka_unit_test(lengths_of_one_are_copies),
        cmocka_unit_test(even_real_lengths_take_odd_strides),
        cmocka_unit_test(arrays_may_be_aligned_to_one_real),
        cmocka_unit_test(overlapping_outputs_are_refused),
        cmocka_unit_test(c2r_gives_numpys_answer_and_keeps_its_input),
        cmocka_unit_test(nothing_leaks_between_members),
        cmocka_unit_test(half_precision_is_scaled_before_it_is_rounded),
        cmocka_unit_test(large_transforms_split_deeply),
        cmocka_unit_test(huge_distances_do_not_overflow),
        cmocka_unit_test(huge_batches_do_not_overflow),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests(tests, open_devices, close_devices);
}
