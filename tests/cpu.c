/* What only a CPU has: lanes, relays and prefetches in the interpreter, and on the host itself
 * streaming stores, slices of a batch, and threads. */
#include "tests/checker/campaign.h"
#include "tests/checker/devices.h"
#include "tests/checker/draw.h"
#include "tests/random.h"
#include "tests/suite.h"

enum {
    MANY_POINTS = 1 << 26,
    CANDIDATES = 8,
};

static const char *const profiles[] = {"x86-64-v4", "x86-64-v3", "x86-64", "cortex-a53"};

static struct trial trial_of(const char *shape)
{
    struct trial trial = {.seed = 1};
    assert_ok(jitfft_shape_parse(shape, &trial.desc));
    return trial;
}

static void any_description_suits_any_lanes(void **state)
{
    (void)state;
    struct campaign campaign = {0};
    uint64_t random = 8;
    for (int i = 0; i < 400 * effort(); i++) {
        struct venue venue = interpreter_venue(profiles[i % COUNT_OF(profiles)]);
        vary_venue(&random, &venue);
        venue.candidate = (int)random_below(&random, CANDIDATES);
        campaign_add(&campaign, draw_trial(&random, i % 25 ? 1 << 13 : 1 << 17), venue);
    }
    assert_int_equal(campaign_failures(&campaign), 0);
}

/* Packed arrays are those that get relays, transposing stages and lanes along a convolution. */
static void packed_arrays_suit_any_lanes(void **state)
{
    (void)state;
    struct campaign campaign = {0};
    uint64_t random = 9;
    for (int i = 0; i < 400 * effort(); i++) {
        struct venue venue = interpreter_venue(profiles[i % 2]);
        vary_venue(&random, &venue);
        venue.candidate = (int)random_below(&random, CANDIDATES);
        struct trial trial = {.desc.kind = (jitfft_kind)random_below(&random, 3), .seed = i};
        const int rank = one_in(&random, 2) ? 1 : 2 + (int)random_below(&random, 2);
        int64_t points = 1;
        for (int axis = 0; axis < rank; axis++) {
            const int64_t most = random_size(&random, 4, rank == 1 ? 1 << 14 : 1 << 14 / rank);
            points *= trial.desc.n[axis] = draw_length(&random, most);
        }
        trial.desc.precision = one_in(&random, 3) ? JITFFT_F64 : JITFFT_F32;
        trial.desc.batch = one_in(&random, 3) ? 1 : 2 + random_below(&random, 1 + 8192 / points);
        trial.desc.inplace = one_in(&random, 3);
        campaign_add(&campaign, trial, venue);
    }
    assert_int_equal(campaign_failures(&campaign), 0);
}

static void streaming_suits_any_alignment(void **state)
{
    const struct devices *devices = *state;
    struct campaign campaign = {0};
    for (int i = 0; i < 2 * devices->count; i++) {
        struct venue venue = device_venue(devices->all[i / 2]);
        struct trial trial = trial_of(i / 2 % 2 ? "c2c:f64:40:batch=21" : "c2c:f32:64:batch=37");
        venue.planned_points = MANY_POINTS;
        trial.is_skewed = i % 2;
        if (venue.profile.target == TARGET_HOST) {
            campaign_add(&campaign, trial, venue);
        }
    }
    assert_int_equal(campaign_failures(&campaign), 0);
}

/* Little local memory forces several passes. The last slice of each batch is short. */
static void threads_take_slices_of_a_batch(void **state)
{
    static const char *const shapes[] = {
        "c2c:f32:1024:batch=250",
        "c2r:f32:48x40:batch=250",
        "c2c:f32:2048:batch=125:inplace",
        "c2c:f32:32x32:batch=250:inplace:odist=1100",
    };
    const struct devices *devices = *state;
    for (int threads = 1; threads <= 3; threads += 2) {
        const jitfft_device_options options = {
            .name = "host", .threads = threads, .cache_dir = devices->cache_dir};
        jitfft_device *device = NULL;
        assert_ok(jitfft_device_open_with(&options, &device));
        struct venue venue = device_venue(device);
        venue.profile.block_local = 4096;
        struct campaign campaign = {0};
        for (int i = 0; i < COUNT_OF(shapes); i++) {
            campaign_add(&campaign, trial_of(shapes[i]), venue);
        }
        assert_int_equal(campaign_failures(&campaign), 0);
        jitfft_device_close(device);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_description_suits_any_lanes),
        cmocka_unit_test(packed_arrays_suit_any_lanes),
        cmocka_unit_test(streaming_suits_any_alignment),
        cmocka_unit_test(threads_take_slices_of_a_batch),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests(tests, open_devices, close_devices);
}
