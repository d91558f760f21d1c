// Loads the values of instances as late as possible, in blocks whose lanes belong to several instances.
//
// Such a value has to be broadcast to a varying register. If that happens just before its first use, a branch that no
// lane takes costs nothing, and the register is free for other values until then. A broadcast serves the rest of the
// scope that it is in. Those that a loop needs come before the loop.
//
// During the pass, the `mark` of an instance's value is its latest broadcast, or 0, and its `last` is the node that
// ends that broadcast's scope.
#include "backends/cpu/ir/passes.h"

// Makes the sources of `user` read broadcasts, and appends those that are missing. They come before old node `at`.
static void broadcast_sources(MoteIr *ir, const MoteIrNode *old, uint32_t at, MoteIrNode *user) {
    uint32_t scope = old[at].nesting.scope;
    for (uint32_t *source = user->sources; source < user->sources + user->source_count; source++) {
        MoteIrValue value = ir->values[*source];
        if (value.storage != MOTE_STORAGE_INSTANCE) {
            continue;
        }
        if (value.mark == 0 || value.last < at) {
            value.mark = mote_ir_add_value(ir, true);
            value.last = scope == MOTE_NONE ? MOTE_NONE : old[scope].nesting.partner;
            ir->values[*source] = value;
            mote_ir_add_node(ir, &(MoteIrNode){MOTE_IR_BROADCAST, .results = {value.mark}, .result_count = 1,
                                               .slot = value.slot, .origin = user->origin});
        }
        *source = value.mark;
    }
}

void mote_ir_place_broadcasts(MoteIr *ir) {
    assert(ir->variant == MOTE_IR_MIXED && ir->is_masked);
    uint32_t old_count = ir->node_count;
    MoteIrNode *old = mote_ir_detach_nodes(ir);
    for (uint32_t at = 0; !ir->failed && at < old_count; at++) {
        uint32_t last = old[at].op == MOTE_IR_loop ? old[at].nesting.partner : at;
        for (uint32_t user = at; user <= last; user++) {
            broadcast_sources(ir, old, at, &old[user]);
        }
        mote_ir_add_node(ir, &old[at]);
    }
    mote_release(ir->allocator, old);
}
