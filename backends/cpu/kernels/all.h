// Defines KERNELS, the table of all kernels. A file in isa/ includes its lane primitives and then this.
//
// The headers below are the parts of this one translation unit, and each may use those above it.
#ifndef MOTE_BACKENDS_CPU_KERNELS_ALL_H
#define MOTE_BACKENDS_CPU_KERNELS_ALL_H

#include "backends/cpu/kernels/kernels.h"
#include "opcodes/operators.h"

#include "opcodes/apply.h"

#include "backends/cpu/kernels/handler.h"
#include "backends/cpu/kernels/transpose.h"

#include "backends/cpu/kernels/comparisons.h"
#include "backends/cpu/kernels/control_flow.h"
#include "backends/cpu/kernels/gathered_copies.h"
#include "backends/cpu/kernels/gathered_reads.h"
#include "backends/cpu/kernels/operators.h"
#include "backends/cpu/kernels/rows.h"
#include "backends/cpu/kernels/stencils.h"
#include "backends/cpu/kernels/superinstructions.h"

#include "backends/cpu/kernels/neighbors.h"
#include "backends/cpu/kernels/packing.h"
#include "backends/cpu/kernels/raycast.h"
#include "backends/cpu/kernels/ribbons.h"

// The handler of each operator is run_<name>. These operators have a shared handler, or never reach a plan.
#define run_spawn mote_handle_request
#define run_spawn_rate mote_handle_request
#define run_finish mote_handle_request
#define run_find mote_handle_find
#define run_scatter mote_handle_scatter
#define run_emit NULL
#define run_send NULL

// clang-format off
#define MOTE_OP(number, name, ...) .ops[number] = run_##name,
#define COMPARISON(name, signature) .tests[MOTE_IR_##name] = test_##name, .selects[MOTE_IR_##name] = select_##name,
#define SUPERINSTRUCTION(shape, a, b, c) \
    .arithmetic[MOTE_SHAPE_##shape][MOTE_FUSED_##a][MOTE_FUSED_##b][MOTE_FUSED_##c] = fused_##shape##_##a##_##b##_##c,

static const MoteSimdKernels KERNELS = {
    .handlers = {
#include "opcodes/ops.def"
        ALL_COMPARISONS
        ALL_SUPERINSTRUCTIONS
        .ops[MOTE_IR_MASK] = run_mask,
        .ops[MOTE_IR_BROADCAST] = run_broadcast,
        .ops[MOTE_IR_STENCIL] = run_stencil,
        .ops[MOTE_IR_VIEW] = run_view,
        .ops[MOTE_IR_LIST_NEIGHBORS] = run_list_neighbors,
        .tests[0] = test_bool,
        .selects[0] = run_mov_if,
        .selects[MOTE_IR_add] = run_add_if,
        .selects[MOTE_IR_sub] = run_sub_if,
        .jump = run_jump,
        .jump_if = run_jump_if,
        .jump_unless = run_jump_unless,
        .stop = run_stop,
    },
    .vector_lanes = LANE_COUNT,
    .ramp = ramp,
    .load_uniforms = load_uniforms,
    .broadcast = broadcast,
    .fetch_units = fetch_units,
    .store_units = store_units,
    .columns_to_records = columns_to_records,
    .records_to_columns = records_to_columns,
    .compact = compact,
    .count_flags = count_flags,
    .pack = pack,
    .find_joints = find_joints,
    .build_dense = build_dense,
};
// clang-format on

#endif
