// Backward program slicing, by marking from a worklist. It takes linear time, and ignores the order of instructions.
//
// A variable is a local or an output. A variable that is needed keeps every instruction that writes it. An instruction
// that is kept needs its sources, and keeps the block around it. A loop also keeps each `while` and `break` of its own.
// In the slice all outputs become locals, and the wanted ones are copied out at the end.
#include "vm/slice.h"

#include "vm/link.h"
#include "vm/nesting.h"
#include "vm/work.h"

// The nodes of the graph are the instructions, and then the variables. Each has a list of the nodes that it keeps.
typedef struct Edge {
    uint32_t to;
    uint32_t next; // The node's next edge, or 0.
} Edge;

typedef struct Slicer {
    const MoteProgram *program;
    uint32_t *first_edges; // For each node.
    Edge *edges;           // Entry 0 is not used.
    uint32_t edge_count;
    bool *kept;         // For each node.
    uint32_t *worklist; // The kept nodes whose edges have yet to be followed.
    uint32_t waiting;
} Slicer;

// Marking

// Returns a variable's local in the slice. Any other operand is returned as it is.
static MoteOperand as_local(const MoteProgram *program, MoteOperand operand) {
    return mote_operand_space(operand) == MOTE_SPACE_OUTPUT
               ? mote_operand(MOTE_SPACE_LOCAL, program->local_count + mote_operand_offset(operand))
               : operand;
}

// Returns MOTE_NONE for an operand that is no variable.
static uint32_t node_of(const Slicer *slicer, MoteOperand operand) {
    MoteOperand local = as_local(slicer->program, operand);
    return mote_operand_space(local) == MOTE_SPACE_LOCAL
               ? slicer->program->instruction_count + mote_operand_offset(local)
               : MOTE_NONE;
}

static void add_edge(Slicer *slicer, uint32_t from, uint32_t to) {
    if (from != MOTE_NONE && to != MOTE_NONE) {
        slicer->edges[++slicer->edge_count] = (Edge){to, slicer->first_edges[from]};
        slicer->first_edges[from] = slicer->edge_count;
    }
}

// An instruction has an edge for each slot that it reads or writes, one to its block, and at most two for control flow.
static size_t count_edges(const MoteProgram *program) {
    size_t count = 0;
    for (uint32_t at = 0; at < program->instruction_count; at++) {
        const MoteSignature *signature = &mote_op_info(program->instructions[at].op)->signature;
        count += 3 + signature->result.width * (1 + signature->reads_result) + signature->sources[0].width +
                 signature->sources[1].width;
    }
    return count;
}

static void add_edges(Slicer *slicer, uint32_t at, MoteNesting nesting) {
    const MoteInstruction *instruction = &slicer->program->instructions[at];
    const MoteSignature *signature = &mote_op_info(instruction->op)->signature;
    for (uint32_t i = 0; i < signature->result.width; i++) {
        add_edge(slicer, node_of(slicer, instruction->result + i), at);
        add_edge(slicer, at, signature->reads_result ? node_of(slicer, instruction->result + i) : MOTE_NONE);
    }
    for (uint32_t source = 0; source < 2; source++) {
        for (uint32_t i = 0; i < signature->sources[source].width; i++) {
            add_edge(slicer, at, node_of(slicer, instruction->sources[source] + i));
        }
    }
    add_edge(slicer, at, nesting.scope);
    if (instruction->op == MOTE_OP_while || instruction->op == MOTE_OP_break) {
        add_edge(slicer, nesting.partner, at);
    } else if (instruction->op == MOTE_OP_if || instruction->op == MOTE_OP_else || instruction->op == MOTE_OP_loop) {
        add_edge(slicer, at, nesting.partner);
        add_edge(slicer, nesting.partner, at);
    }
}

static void keep(Slicer *slicer, uint32_t node) {
    if (!slicer->kept[node]) {
        slicer->kept[node] = true;
        slicer->worklist[slicer->waiting++] = node;
    }
}

static bool mark(Slicer *slicer, const MoteStage *stage, const bool *wanted, MoteArena *scratch) {
    const MoteProgram *program = slicer->program;
    size_t nodes = (size_t)program->instruction_count + program->local_count + stage->output_count;
    const MoteNesting *nesting = mote_match_program(program, scratch);
    slicer->first_edges = mote_arena_allocate(scratch, nodes, sizeof *slicer->first_edges);
    slicer->edges = mote_arena_allocate(scratch, 1 + count_edges(program), sizeof *slicer->edges);
    slicer->kept = mote_arena_allocate(scratch, nodes, sizeof *slicer->kept);
    slicer->worklist = mote_arena_allocate(scratch, nodes, sizeof *slicer->worklist);
    if (!nesting || !slicer->first_edges || !slicer->edges || !slicer->kept || !slicer->worklist) {
        return false;
    }
    for (uint32_t at = 0; at < program->instruction_count; at++) {
        add_edges(slicer, at, nesting[at]);
    }
    for (uint32_t slot = 0; slot < stage->output_count; slot++) {
        if (wanted[slot]) {
            keep(slicer, node_of(slicer, mote_operand(MOTE_SPACE_OUTPUT, slot)));
        }
    }
    while (slicer->waiting > 0) {
        for (uint32_t edge = slicer->first_edges[slicer->worklist[--slicer->waiting]]; edge != 0;
             edge = slicer->edges[edge].next) {
            keep(slicer, slicer->edges[edge].to);
        }
    }
    return true;
}

// Writing the slice

// Gives the slice a stream of one component for each of its outputs.
static bool choose_outputs(MoteSlice *slice, const Slicer *slicer, const bool *wanted, uint32_t given) {
    MoteArena *arena = &slice->effect.arena;
    const MoteLayout whole = slice->renderer.streams;
    MoteVariable *variables = mote_arena_allocate(arena, whole.slot_count, sizeof *variables);
    slice->outputs = mote_arena_allocate(arena, whole.slot_count, sizeof *slice->outputs);
    if (!variables || !slice->outputs) {
        return false;
    }
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < whole.slot_count; slot++) {
        bool is_read = slot == given && slicer->kept[node_of(slicer, mote_operand(MOTE_SPACE_OUTPUT, slot))];
        slice->outputs[slot] = wanted[slot] || is_read ? count : MOTE_NONE;
        if (slice->outputs[slot] != MOTE_NONE) {
            const MoteVariable *stream = mote_layout_variable_at(&whole, slot);
            variables[count++] = (MoteVariable){.name = stream->name, .type = {stream->type.scalar, 1}};
        }
    }
    slice->stage.output_count = count;
    if (slice->stage.visible_slot != MOTE_NONE) {
        slice->stage.visible_slot = slice->outputs[slice->stage.visible_slot];
    }
    return mote_layout_pack(&slice->renderer.streams, variables, count, arena);
}

static void append(MoteProgram *program, MoteInstruction instruction, uint32_t origin) {
    program->origins[program->instruction_count] = origin;
    program->instructions[program->instruction_count++] = instruction;
}

static void write_instructions(MoteSlice *slice, const Slicer *slicer, uint32_t output_count, uint32_t given) {
    const MoteProgram *whole = slicer->program;
    MoteProgram *body = &slice->stage.body;
    MoteOperand first_output = as_local(whole, mote_operand(MOTE_SPACE_OUTPUT, 0));
    if (given != MOTE_NONE && slice->outputs[given] != MOTE_NONE) {
        MoteOperand from = mote_operand(MOTE_SPACE_OUTPUT, slice->outputs[given]);
        append(body, (MoteInstruction){MOTE_OP_mov, first_output + given, {from}}, 0);
    }
    for (uint32_t at = 0; at < whole->instruction_count; at++) {
        MoteInstruction kept = whole->instructions[at];
        if (slicer->kept[at]) {
            kept.result = as_local(whole, kept.result);
            kept.sources[0] = as_local(whole, kept.sources[0]);
            kept.sources[1] = as_local(whole, kept.sources[1]);
            append(body, kept, whole->origins[at]);
        }
    }
    for (uint32_t slot = 0; slot < output_count; slot++) {
        if (slice->outputs[slot] != MOTE_NONE) {
            MoteOperand to = mote_operand(MOTE_SPACE_OUTPUT, slice->outputs[slot]);
            append(body, (MoteInstruction){MOTE_OP_mov, to, {first_output + slot}}, 0);
        }
    }
}

static bool write_slice(MoteSlice *slice, const Slicer *slicer, const bool *wanted) {
    MoteArena *arena = &slice->effect.arena;
    const MoteProgram *whole = slicer->program;
    const MoteLayout streams = slice->renderer.streams;
    uint32_t given = mote_given_output(&slice->renderer);
    size_t most = (size_t)whole->instruction_count + streams.slot_count + 1;
    MoteProgram *body = &slice->stage.body;
    *body = (MoteProgram){.instructions = mote_arena_allocate(arena, most, sizeof *body->instructions),
                          .origins = mote_arena_allocate(arena, most, sizeof *body->origins),
                          .local_count = whole->local_count + streams.slot_count,
                          .depth = whole->depth};
    body->local_scalars = mote_arena_allocate(arena, body->local_count, 1);
    if (!body->instructions || !body->origins || !body->local_scalars ||
        !choose_outputs(slice, slicer, wanted, given)) {
        return false;
    }
    for (uint32_t i = 0; i < body->local_count; i++) {
        body->local_scalars[i] =
            i < whole->local_count ? whole->local_scalars[i] : streams.scalars[i - whole->local_count];
    }
    write_instructions(slice, slicer, streams.slot_count, given);
    return mote_find_usage(&slice->effect, &slice->stage) && mote_count_work(&slice->effect, &slice->stage);
}

MoteSlice *mote_slice_create(const MoteEffect *effect, const MoteStage *stage, const bool *wanted,
                             const MoteAllocator *allocator) {
    MoteArena arena = {.allocator = *allocator};
    MoteSlice *slice = mote_arena_allocate(&arena, 1, sizeof *slice);
    if (!slice) {
        return NULL;
    }
    *slice = (MoteSlice){.effect = *effect, .stage = *stage, .renderer = effect->renderers[stage->renderer]};
    slice->effect.arena = arena;
    slice->effect.stages = &slice->stage;
    slice->effect.renderers = &slice->renderer;
    slice->effect.stage_count = slice->effect.renderer_count = 1;
    slice->stage.index = slice->stage.renderer = 0;
    slice->stage.usage = slice->stage.setup_usage = (MoteUsage){0};
    slice->stage.whole = stage;

    MoteArena scratch = {.allocator = *allocator};
    Slicer slicer = {.program = &stage->body};
    bool written = mark(&slicer, stage, wanted, &scratch) && write_slice(slice, &slicer, wanted);
    mote_arena_release(&scratch);
    if (!written) {
        mote_slice_destroy(slice);
        return NULL;
    }
    return slice;
}

void mote_slice_destroy(MoteSlice *slice) { mote_arena_release(&slice->effect.arena); }
