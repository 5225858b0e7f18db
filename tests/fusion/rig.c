/* Runs a fused plan on arrays of numbers, in the interpreter or on a device. */
#include "tests/fusion/rig.h"

#include "base/error.h"
#include "runtime/internal.h"
#include "tests/checker/devices.h"

enum {
    GUARD_BYTES = 256,
};

/* How a buffer's elements are stored. */
struct form {
    enum ir_type storage;
    bool is_complex, is_split;
};

static struct form form_of(const jitfft_desc *desc, enum buffer buffer)
{
    static const enum ir_type reals[] = {IR_F32, IR_F64, IR_F16, IR_BF16};
    if (buffer == BUFFER_TALLIES) {
        return (struct form){desc->precision == JITFFT_F64 ? IR_F64 : IR_F32, false, false};
    }
    const jitfft_layout *layout = buffer < BUFFER_OUT ? &desc->in : &desc->out;
    const bool is_named = buffer >= BUFFER_NAMED;
    const jitfft_type type = is_named ? desc->arrays[buffer - BUFFER_NAMED].type : layout->type;
    const enum ir_type integers = type_integer_bytes(type) == 2 ? IR_I16 : IR_I32;
    return (struct form){type_integer_bytes(type) ? integers : reals[desc->precision],
                         type_is_complex(type), !is_named && layout->split};
}

static void add_array(struct rig *rig, enum buffer buffer, size_t bytes, size_t skew)
{
    rig->guarded[buffer] = span_alloc(rig->arena, bytes + (size_t)2 * GUARD_BYTES, DIRTY_BYTE);
    rig->data[buffer] = (struct span){rig->guarded[buffer].start + GUARD_BYTES + skew, bytes};
}

static size_t scalar_size(const struct rig *rig, enum buffer buffer)
{
    return (size_t)ir_type_bytes(form_of(&rig->desc, buffer).storage);
}

jitfft_status rig_init(struct rig *rig, struct arena *arena, const jitfft_desc *desc,
                       bool is_skewed)
{
    *rig = (struct rig){.arena = arena, .scale = 1};
    size_t in = 0;
    size_t out = 0;
    TRY(jitfft_desc_complete(desc, &rig->desc));
    TRY(jitfft_desc_extents(desc, &in, &out));
    for (int part = 0; part <= desc->out.split; part++) {
        const size_t in_scalar = desc->inplace ? scalar_size(rig, BUFFER_IN) : 0;
        add_array(rig, BUFFER_OUT + part, desc->inplace && in > out ? in : out,
                  is_skewed *
                      (size_t)max64((int64_t)in_scalar, (int64_t)scalar_size(rig, BUFFER_OUT)));
    }
    for (int part = 0; part <= desc->in.split; part++) {
        add_array(rig, BUFFER_IN + part, in, is_skewed * scalar_size(rig, BUFFER_IN));
        if (desc->inplace) {
            rig->guarded[BUFFER_IN + part] = rig->guarded[BUFFER_OUT + part];
            rig->data[BUFFER_IN + part] = rig->data[BUFFER_OUT + part];
        }
    }
    if (desc->tally[0]) {
        add_array(rig, BUFFER_TALLIES, rig->desc.batch * scalar_size(rig, BUFFER_TALLIES), 0);
    }
    for (int which = 0; which < MAX_NAMED && desc->arrays[which].name[0]; which++) {
        const enum buffer buffer = BUFFER_NAMED + which;
        const size_t scalar = scalar_size(rig, buffer);
        add_array(rig, buffer,
                  desc->arrays[which].length * scalar << form_of(&rig->desc, buffer).is_complex,
                  is_skewed * scalar);
    }
    return JITFFT_OK;
}

/* NULL for the imaginary part of a real. */
static char *address_of(const struct rig *rig, enum buffer buffer, int64_t offset, int part)
{
    const struct form form = form_of(&rig->desc, buffer);
    const int64_t scalar = form.is_complex && !form.is_split ? 2 * offset + part : offset;
    char *start = rig->data[buffer + (form.is_split ? part : 0)].start;
    return part <= form.is_complex ? start + scalar * ir_type_bytes(form.storage) : NULL;
}

static long double read_scalar(enum ir_type storage, const char *address)
{
    if (!address) {
        return 0;
    }
    if (ir_widened(storage) == IR_I32) {
        return storage == IR_I16 ? *(const int16_t *)address : *(const int32_t *)address;
    }
    return read_real(storage, address);
}

number rig_read(const struct rig *rig, enum buffer buffer, int64_t offset)
{
    const enum ir_type storage = form_of(&rig->desc, buffer).storage;
    return __builtin_complex(read_scalar(storage, address_of(rig, buffer, offset, 0)),
                             read_scalar(storage, address_of(rig, buffer, offset, 1)));
}

void rig_write(const struct rig *rig, enum buffer buffer, int64_t offset, number value)
{
    const struct form form = form_of(&rig->desc, buffer);
    for (int part = 0; part <= form.is_complex; part++) {
        char *address = address_of(rig, buffer, offset, part);
        const double scalar = (double)(part ? cimagl(value) : creall(value));
        if (form.storage == IR_I16) {
            *(int16_t *)address = (int16_t)lrint(scalar);
        } else if (form.storage == IR_I32) {
            *(int32_t *)address = (int32_t)lrint(scalar);
        } else {
            write_real(form.storage, address, scalar);
        }
    }
}

void rig_erase(const struct rig *rig, enum buffer buffer, int64_t offset)
{
    for (int part = 0; part <= form_of(&rig->desc, buffer).is_complex; part++) {
        memset(address_of(rig, buffer, offset, part), DIRTY_BYTE, scalar_size(rig, buffer));
    }
}

bool rig_is_dirty(const struct rig *rig, enum buffer buffer)
{
    const struct span span = rig->guarded[buffer];
    return span.bytes == 0 || (*span.start == (char)DIRTY_BYTE &&
                               memcmp(span.start, span.start + 1, span.bytes - 1) == 0);
}

static jitfft_status run_interpreted(const struct rig *rig, const struct venue *venue)
{
    struct generated generated;
    TRY(generate_for_venue(rig->arena, &rig->desc, venue, &generated));
    const double sign = rig->desc.kind == JITFFT_C2C && rig->desc.inverse ? -1 : 1;
    struct interpretation run = {
        .batch = generated.batch,
        .factors = {sign, rig->scale, sign * rig->scale},
        .in_lockstep = venue->profile.target == TARGET_HOST,
        .traffic = venue->report ? venue->report->traffic : NULL,
    };
    memcpy(run.buffers, rig->data, sizeof run.buffers);
    memcpy(&run.factors[FACTOR_NAMED], rig->scalars, sizeof rig->scalars);
    run.buffers[BUFFER_TABLES] = span_alloc(rig->arena, generated.program->table_bytes, DIRTY_BYTE);
    schedule_fill_tables(rig->arena, generated.schedule, run.buffers[BUFFER_TABLES].start);
    return interpret(generated.program, generated.kernels, &run);
}

static jitfft_status run_plan(const struct rig *rig, jitfft_device *device, const jitfft_plan *plan)
{
    void *buffers[BUFFER_LOCAL];
    void *at[BUFFER_LOCAL];
    TRY(upload_spans(device, NULL, rig->guarded, buffers, BUFFER_LOCAL));
    for (int i = 0; i < BUFFER_LOCAL; i++) {
        at[i] =
            buffers[i] ? (char *)buffers[i] + (rig->data[i].start - rig->guarded[i].start) : NULL;
    }
    jitfft_args args = {at[BUFFER_IN],       at[BUFFER_OUT],      at[BUFFER_IN_IMAG],
                        at[BUFFER_OUT_IMAG], .scale = rig->scale, .tallies = at[BUFFER_TALLIES]};
    memcpy((void *)args.arrays, (void *)&at[BUFFER_NAMED], sizeof args.arrays);
    memcpy(args.scalars, rig->scalars, sizeof args.scalars);
    return download_spans(device, NULL, jitfft_execute(plan, &args), rig->guarded, buffers,
                          BUFFER_LOCAL);
}

jitfft_status rig_run(const struct rig *rig, const struct venue *venue)
{
    if (!venue->device) {
        return run_interpreted(rig, venue);
    }
    jitfft_plan *plan = NULL;
    TRY(plan_for_venue(rig->arena, &rig->desc, venue, &plan));
    const jitfft_status status = run_plan(rig, venue->device, plan);
    jitfft_plan_destroy(plan);
    return status;
}
