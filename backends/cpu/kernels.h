// The one source of the kernels of every instruction set. Its file includes the lane primitives, then this, and hands
// out KERNELS.
#ifndef MOTE_BACKENDS_CPU_KERNELS_H
#define MOTE_BACKENDS_CPU_KERNELS_H

#include "backends/cpu/machine.h"
#include "opcodes/operators.h"

#include "opcodes/apply.h"

#include "backends/cpu/kernels_operators.h"
#include "backends/cpu/kernels_squares.h"

#include "backends/cpu/kernels_roster.h"

#include "backends/cpu/kernels_chains.h"
#include "backends/cpu/kernels_flow.h"
#include "backends/cpu/kernels_rows.h"
#include "backends/cpu/kernels_stencils.h"
#include "backends/cpu/kernels_tests.h"

#include "backends/cpu/kernels_neighbors.h"
#include "backends/cpu/kernels_packing.h"

#define CHAIN(a, b, c) [MOTE_STEP_CHAIN(MOTE_LINK_##a, MOTE_LINK_##b, MOTE_LINK_##c)] = chain_##a##_##b##_##c,
#define FORK(a, b, c) [MOTE_STEP_FORK(MOTE_LINK_##a, MOTE_LINK_##b, MOTE_LINK_##c)] = fork_##a##_##b##_##c,
#define ENDING(a, b, c, d)                                                                                             \
    [MOTE_STEP_ENDING(MOTE_LINK_##a, MOTE_LINK_##b, MOTE_LINK_##c, MOTE_ENDING_##d)] = ending_##a##_##b##_##c##_##d,
#define COMPARISON(name, signature)                                                                                    \
    [MOTE_STEP_TESTS + MOTE_OP_##name - MOTE_OP_lt] = test_##name,                                                     \
                                        [MOTE_STEP_SELECTS + MOTE_OP_##name - MOTE_OP_lt] = select_##name,
#define MOTE_PURE(number, name, mnemonic, signature, cost, meaning) [number] = run_##name,

// clang-format off
static const MoteKernels KERNELS = {
    .handlers = {
        [MOTE_OP_mov] = run_mov,
        [MOTE_OP_mov_if] = run_mov_if,
        [MOTE_OP_if] = run_if,
        [MOTE_OP_else] = run_else,
        [MOTE_OP_loop] = run_loop,
        [MOTE_OP_while] = run_while,
        [MOTE_OP_break] = run_break,
        [MOTE_OP_end] = run_end,
        [MOTE_OP_kill] = run_kill,
        [MOTE_OP_spawn] = mote_step_ask,
        [MOTE_OP_spawn_rate] = mote_step_ask,
        [MOTE_OP_finish] = mote_step_ask,
        [MOTE_OP_curve] = run_curve,
        [MOTE_OP_read] = run_read,
        [MOTE_OP_find] = mote_step_find,
        [MOTE_OP_within] = run_within,
        [MOTE_OP_nearest] = run_nearest,
        [MOTE_OP_scatter] = mote_step_scatter,
        [MOTE_STEP_STOP] = run_stop,
        [MOTE_STEP_MASK] = run_mask,
        [MOTE_STEP_ADD_IF] = run_add_if,
        [MOTE_STEP_SUB_IF] = run_sub_if,
        [MOTE_STEP_JUMP] = run_jump,
        [MOTE_STEP_JUMP_IF] = run_jump_if,
        [MOTE_STEP_JUMP_UNLESS] = run_jump_unless,
        [MOTE_STEP_STENCIL] = run_stencil,
        [MOTE_STEP_VIEW] = run_view,
        [MOTE_STEP_TEST] = test_bool,
#include "opcodes/ops.def"
        ALL_COMPARISONS
        ALL_CHAINS_AND_FORKS
    },
    .ramp = ramp,
    .spread = spread,
    .fetch_groups = fetch_groups,
    .store_groups = store_groups,
    .compact = compact,
    .count_flags = count_flags,
    .pack = pack,
    .build_dense = build_dense,
};
// clang-format on

#endif
