/* Finds a transform's elements from its description alone, without the planner's help. */
#include "tests/checker/side.h"

struct side side_of(const jitfft_desc *complete, const struct span *data, bool is_output)
{
    static const enum ir_type storages[] = {
        [JITFFT_F32] = IR_F32,
        [JITFFT_F64] = IR_F64,
        [JITFFT_F16] = IR_F16,
        [JITFFT_BF16] = IR_BF16,
    };
    const jitfft_layout *layout = is_output ? &complete->out : &complete->in;
    const bool is_real = complete->kind == (is_output ? JITFFT_C2R : JITFFT_R2C);
    const struct span *parts = &data[is_output ? BUFFER_OUT : BUFFER_IN];
    struct side side = {.re = parts[0].start, .storage = storages[complete->precision], .rank = 1};
    int64_t element_bytes = ir_type_bytes(side.storage);
    if (!is_real) {
        side.im = layout->split ? parts[1].start : side.re + element_bytes;
        element_bytes *= layout->split ? 1 : 2;
    }

    side.axes[0].length = side.axes[0].full_length = complete->batch;
    side.axes[0].bytes = layout->distance * element_bytes;
    for (int i = 0; i < JITFFT_MAX_AXES && complete->n[i]; i++) {
        const int axis = side.rank++;
        side.axes[axis].length = side.axes[axis].full_length = complete->n[i];
        side.axes[axis].bytes = layout->stride[i] * element_bytes;
        side.axes[axis].is_transformed = !complete->skip[i];
        if (complete->kind != JITFFT_C2C && !is_real && !complete->skip[i]) {
            side.halved_axis = axis;
        }
    }
    if (side.halved_axis) {
        side.axes[side.halved_axis].length = side.axes[side.halved_axis].full_length / 2 + 1;
    }
    return side;
}

int64_t side_points(const struct side *side)
{
    int64_t points = 1;
    for (int axis = 0; axis < side->rank; axis++) {
        points *= side->axes[axis].is_transformed ? side->axes[axis].full_length : 1;
    }
    return points;
}
