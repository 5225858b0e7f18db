/* The part of the conformance test that needs CUDA itself: graphs, threads and contexts. */
#include "conformance.h"

#include <pthread.h>

static const struct transform transforms[] = {
    {"length 131", JITFFT_C2C, JITFFT_F32, {131}, .batch = 3},
    {"a long prime", JITFFT_C2C, JITFFT_F32, {SCRATCH_LENGTH}, .batch = 1},
    {"real rows", JITFFT_R2C, JITFFT_F32, {90}, .batch = 3},
};

static cufftHandle plan_for(const struct transform *transform)
{
    cufftHandle plan = 0;
    EXPECT_OK(cufftPlan1d(&plan, (int)transform->n[0],
                          transform->kind == JITFFT_C2C ? CUFFT_C2C : CUFFT_R2C,
                          (int)transform->batch));
    return plan;
}

static void check_first_run_under_capture(const struct transform *transform)
{
    cudaStream_t stream = NULL;
    cudaGraph_t graph = NULL;
    cudaGraphExec_t instance = NULL;
    const cufftHandle plan = plan_for(transform);
    struct trial trial = {transform, .is_in_place = true};
    trial_begin(&trial);
    EXPECT_OK(cudaStreamCreate(&stream));
    EXPECT_OK(cufftSetStream(plan, stream));
    EXPECT_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    EXPECT_OK(trial_exec(&trial, plan));
    EXPECT_OK(cudaStreamEndCapture(stream, &graph));
    EXPECT_OK(cudaGraphInstantiateWithFlags(&instance, graph, 0));
    EXPECT_OK(cudaGraphLaunch(instance, stream));
    trial_end(&trial);
    EXPECT_OK(cudaGraphExecDestroy(instance));
    EXPECT_OK(cudaGraphDestroy(graph));
    EXPECT_OK(cufftDestroy(plan));
    EXPECT_OK(cudaStreamDestroy(stream));
}

/* Plans before any other call, so in a thread with no context or with one that was reset. */
static void *plan_first_and_run(void *transform)
{
    const cufftHandle plan = plan_for(transform);
    trial_run((struct trial){.transform = transform}, plan);
    EXPECT_OK(cufftDestroy(plan));
    return NULL;
}

static void check_refusals(void)
{
    cufftHandle plan = 0;
    void *routine = NULL;
    EXPECT_OK(cufftCreate(&plan));
    EXPECT_RESULT(cufftXtSetGPUs(plan, 2, (int[]){0, 1}), CUFFT_NOT_SUPPORTED);
    EXPECT_RESULT(cufftXtSetCallback(plan, &routine, CUFFT_CB_LD_COMPLEX, NULL),
                  CUFFT_NOT_SUPPORTED);
    EXPECT_OK(cufftDestroy(plan));
}

void check_own_calls(void)
{
    for (int i = 0; i < COUNT_OF(transforms); i++) {
        check_first_run_under_capture(&transforms[i]);
    }
    if (is_jitfft) {
        check_refusals();
    }
    pthread_t thread;
    if (EXPECT_OK(pthread_create(&thread, NULL, plan_first_and_run, (void *)&transforms[0]))) {
        pthread_join(thread, NULL);
    }
    if (is_jitfft) {
        EXPECT_OK(cudaDeviceReset());
        plan_first_and_run((void *)&transforms[0]);
    }
}
