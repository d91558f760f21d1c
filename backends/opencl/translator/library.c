// Chooses the files of the library from the instructions of an effect's kernels.
#include "backends/opencl/translator/library.h"

#include <string.h>

#include "backends/opencl/translator/signature.h"

MoteClLibraryNeeds mote_cl_library_needs(const MoteEffect *effect) {
    // Every program gets the headers up to arithmetic.h, which kernels/stage.cl and the `curve` operator need.
    MoteClLibraryNeeds needs = {.operators_end = mote_cl_operator_ends[MOTE_OP_add]};
    for (const MoteStage *stage = effect->stages; stage < effect->stages + effect->stage_count; stage++) {
        for (uint32_t i = 0; mote_cl_stage_has_kernel(stage) && i < stage->body.instruction_count; i++) {
            MoteOp op = stage->body.instructions[i].op;
            uint32_t end = mote_cl_operator_ends[op];
            needs.operators_end = end > needs.operators_end ? end : needs.operators_end;
            needs.tables |= mote_op_info(op)->op_class == MOTE_CLASS_SEARCH || op == MOTE_OP_scatter;
            needs.raycast |= op == MOTE_OP_raycast;
            needs.meter |= mote_usage_is_metered(&stage->usage);
        }
    }
    return needs;
}

static void write_whole(MoteText *text, const unsigned char *embedded) {
    mote_text_add(text, embedded, strlen((const char *)embedded));
}

void mote_cl_write_library(MoteText *text, MoteClLibraryNeeds needs) {
    size_t whole = strlen((const char *)mote_cl_operators_text);
    mote_text_add(text, mote_cl_operators_text, needs.tables ? whole : needs.operators_end);
    write_whole(text, mote_cl_stage_text);
    if (needs.tables) {
        write_whole(text, mote_cl_tables_text);
    }
    if (needs.meter) {
        write_whole(text, mote_cl_meter_text);
    }
    if (needs.raycast) {
        write_whole(text, mote_cl_raycast_text);
    }
}
