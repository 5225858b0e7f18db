/* Libraries with FFTW's interface, loaded by name: FFTW itself, and Intel's MKL. */
#include "tools/host_bench/rival.h"

#include "tools/common/failure.h"

#include <dlfcn.h>
#include <fftw3.h>
#include <stdlib.h>

static void *find(const struct rival *rival, jitfft_precision precision, const char *name)
{
    char *full = allocate_text("%s_%s", precision == JITFFT_F64 ? "fftw" : "fftwf", name);
    void *function = dlsym(rival->libraries[precision], full);
    free(full);
    return function;
}

/* The two precisions differ only in what their pointers point to. */
#define CALL(name) ((__typeof__(&fftw_##name))find(rival, precision, #name))

static void move_wisdom(const struct rival *rival, jitfft_precision precision, bool saves)
{
    if (rival->wisdom) {
        char *path = allocate_text("%s.%s", rival->wisdom, precision == JITFFT_F64 ? "f64" : "f32");
        (saves ? CALL(export_wisdom_to_filename) : CALL(import_wisdom_from_filename))(path);
        free(path);
    }
}

bool rival_open(struct rival *rival, const char *f32_library, const char *f64_library,
                const char *wisdom)
{
    *rival = (struct rival){{dlopen(f32_library, RTLD_NOW), dlopen(f64_library, RTLD_NOW)}, wisdom};
    if (!rival->libraries[JITFFT_F32] || !rival->libraries[JITFFT_F64]) {
        *rival = (struct rival){0};
        return FAILURE("cannot load %s and %s", f32_library, f64_library);
    }
    for (jitfft_precision precision = JITFFT_F32; precision <= JITFFT_F64; precision++) {
        CALL(init_threads)();
        move_wisdom(rival, precision, false);
    }
    return true;
}

bool rival_plan(const struct rival *rival, const struct transform *transform, int threads, void *in,
                void *out, struct rival_plan *plan)
{
    const jitfft_desc *desc = &transform->desc;
    const jitfft_precision precision = desc->precision;
    const int rank = transform->rank;
    fftw_iodim64 axes[JITFFT_MAX_AXES];
    for (int axis = 0; axis < rank; axis++) {
        axes[axis] = (fftw_iodim64){desc->n[axis], desc->in.stride[axis], desc->out.stride[axis]};
    }
    const fftw_iodim64 batch = {desc->batch, desc->in.distance, desc->out.distance};
    CALL(plan_with_nthreads)(threads);
    *plan = (struct rival_plan){.execute = find(rival, precision, "execute"),
                                .destroy = find(rival, precision, "destroy_plan")};
    if (desc->kind == JITFFT_C2C) {
        const int sign = desc->inverse ? FFTW_BACKWARD : FFTW_FORWARD;
        plan->handle = CALL(plan_guru64_dft)(rank, axes, 1, &batch, in, out, sign, FFTW_MEASURE);
    } else if (desc->kind == JITFFT_R2C) {
        plan->handle = CALL(plan_guru64_dft_r2c)(rank, axes, 1, &batch, in, out, FFTW_MEASURE);
    } else {
        plan->handle = CALL(plan_guru64_dft_c2r)(rank, axes, 1, &batch, in, out, FFTW_MEASURE);
    }
    move_wisdom(rival, precision, true);
    return plan->handle != NULL;
}
