// The compiler's driver. It parses the sources, builds the model of their declarations, lowers every stage to IR until
// a fixed point, optimizes, generates code, and verifies the result.
#include "compiler/assemble/assemble.h"
#include "compiler/codegen/flatten.h"
#include "compiler/lower/lower.h"
#include "compiler/model/validate.h"
#include "compiler/node_graph/node_graph.h"
#include "compiler/sources.h"
#include "vm/file.h"
#include "vm/float_mode.h"
#include "vm/link.h"

_Static_assert(sizeof(MoteCompileDesc) - offsetof(MoteCompileDesc, texture_root) == 7 * sizeof(uint64_t),
               "new members take the place of the reserved ones of release 0.1");

// Lowers every stage once. A stage in assembly needs no IR, and is written out directly.
static CodeWriter run_pass(Model *model) {
    Compiler *compiler = model->compiler;
    mote_arena_release(&compiler->pass_heap.arena);
    model->constant_lowering = NULL;
    model->work = 0;
    model->declared_more = model->needs_more = false;
    model->alias_counts = (Map){0};
    for (uint32_t i = 0; i < model->emitters.count; i++) {
        Emitter *emitter = model->emitters.items[i];
        emitter->alias_counts = (Map){0};
        emitter->recalls = (List){0};
    }
    CodeWriter writer = mote_new_writer(compiler, model->effect, model->start);
    for (uint32_t i = 0; i < model->stages.count; i++) {
        Stage *stage = model->stages.items[i];
        if (stage->location.file->form == MOTE_SOURCE_ASSEMBLY) {
            mote_assemble_stage(model, stage, &writer);
        } else {
            stage->ir = mote_lower_stage(model, stage);
        }
    }
    return writer;
}

// Lowers all stages again and again, until a pass learns nothing. Only the last pass's IR and diagnostics are kept.
//
// A pass learns two kinds of fact:
// - Declarations (`declared_more`): a variable of a namespace, a stored render stream, a parent of an emitter, an
//   optional column that is read, or a use of a stock module. Each belongs to one statement of the source after
//   inlining, which the limits on nesting keep finite. None is ever forgotten. Let D be their final number.
// - Needs (`needs_more`): an attribute is named, an attribute is stored, or a Source value is read. There are at most
//   two for each attribute and one for each Source name. They are forgotten only after a pass that found a declaration,
//   since that pass may have misread a name. Let N be the most that are known at once.
//
// At most D passes find a declaration, and they divide the other passes into at most D + 1 runs. Within a run the needs
// only grow, and each pass but the very last adds one, so a run has at most N passes besides that last one. Hence there
// are at most D + (D + 1) * N + 1 = (D + 1) * (N + 1) passes. A typical effect takes three.
static CodeWriter lower_effect(Model *model) {
    uint32_t diagnostic_count = model->compiler->diagnostics.count;
    uint32_t error_count = model->compiler->error_count;
    PassBound bound = {0};
    for (;;) {
        mote_lay_out(model);
        model->compiler->diagnostics.count = diagnostic_count;
        model->compiler->error_count = error_count;
        CodeWriter writer = run_pass(model);
        mote_validate_pass(model, &bound);
        if (model->declared_more) {
            mote_reset_needs(model);
        } else if (!model->needs_more) {
            mote_drop_optional_columns(model);
            return writer;
        }
    }
}

// Lowers each function that no stage has called, only to report its errors.
static void check_unused_functions(Model *model) {
    model->work = 0;
    for (uint32_t i = model->own.all.count; i-- > 0;) {
        Symbol *symbol = model->own.all.items[i];
        if (symbol->syntax->kind == SYNTAX_FUNCTION && symbol->progress == PROGRESS_NONE) {
            mote_check_function(model, symbol);
        }
    }
}

// Optimizes the IR of each stage and writes its instructions. A stage in assembly has no IR, and is already written.
static void flatten_stages(Model *model, CodeWriter *writer) {
    for (uint32_t i = 0; i < model->stages.count; i++) {
        Stage *stage = model->stages.items[i];
        IrGraph *ir = stage->ir;
        if (!ir) {
            continue;
        }
        mote_store_recalled_values(stage);
        mote_remove_dead_nodes(ir);
        ir = model->compiler->desc.skip_optimizer ? ir : mote_optimize(ir);
        mote_begin_writing(writer, stage->record, stage->location);
        mote_flatten(writer, ir);
    }
}

// Runs the loader's verifier, and reports its failure at the source line. For assembly, some rules are checked nowhere
// else.
static bool verify(Model *model, const CodeWriter *writer) {
    MoteVerifyError failure;
    model->effect->column_count = 0;
    if (mote_effect_link(model->effect, &failure, NULL)) {
        return true;
    }
    if (!failure.reason) {
        longjmp(model->compiler->escape, ESCAPE_MEMORY);
    }
    const MoteProgram *program = failure.program;
    uint32_t count = program ? program->instruction_count : 0;
    uint32_t origin = count > 0 ? program->origins[failure.instruction < count ? failure.instruction : count - 1] : 0;
    mote_error_at(model->compiler, writer->locations[origin], "%s", failure.reason);
    return false;
}

// Source and graphs are compiled to the latest version, and assembly to the one that it states, or else to the first.
// An effect has the latest version of its main file and of any file that gives it stages.
static uint32_t choose_version(const SourceFile *main, List declarations) {
    uint32_t version = MOTE_FIRST_VERSION;
    for (uint32_t i = 0; i <= declarations.count; i++) {
        const Syntax *syntax = i < declarations.count ? declarations.items[i] : NULL;
        const SourceFile *file = syntax ? syntax->location.file : main;
        uint32_t needed = file->form == MOTE_SOURCE_ASSEMBLY ? file->version : MOTE_LATEST_VERSION;
        if (!syntax || syntax->kind == SYNTAX_STAGE ||
            (syntax->kind == SYNTAX_TABLE && syntax->table_kind == MOTE_TABLE_EMITTER)) {
            version = needed > version ? needed : version;
        }
    }
    return version;
}

// Returns whether the effect is ready to be written.
static bool build_effect(Model *model, SourceFile *file, List *declarations) {
    Compiler *compiler = model->compiler;
    model->start = (SourceLocation){.file = file, .line = 1};
    if (!mote_parse_with_imports(compiler, file, declarations)) {
        return false;
    }
    model->effect->version = choose_version(file, *declarations);
    mote_declare_effect(model, *declarations);
    CodeWriter writer = lower_effect(model);
    check_unused_functions(model);
    if (compiler->error_count > 0) {
        return false;
    }
    flatten_stages(model, &writer);
    if (!verify(model, &writer)) {
        return false;
    }
    mote_canonicalize_pools(&writer);
    mote_choose_texture_storage(model);
    return compiler->error_count == 0;
}

static SourceFile *read_source(Compiler *compiler, MoteError *error) {
    const MoteCompileDesc *desc = &compiler->desc;
    const char *path = desc->path ? desc->path : "effect";
    size_t size = desc->source_size;
    MoteError reason = {.message = "it has neither source nor a path"};
    const void *bytes =
        desc->source || !desc->path ? desc->source : mote_read_file(compiler, &compiler->heap, path, &size, &reason);
    if (!bytes) {
        mote_fail(error, MOTE_ERROR_SOURCE, "cannot read '%s': %s", path, reason.message);
        return NULL;
    }
    SourceFile *file = mote_add_source(compiler, path, bytes, size);
    file->form = desc->form;
    return file;
}

// Produces a .mtfx or, with `graph`, a node graph. The caller owns `text`, so that it can release it after a longjmp.
static bool compile(Model *model, const MoteGraphDesc *graph, MoteText *text, MoteBytes *bytes, MoteError *error) {
    Compiler *compiler = model->compiler;
    switch (setjmp(compiler->escape)) {
    case ESCAPE_MEMORY: return mote_fail_memory(error);
    case ESCAPE_REPORTED: return mote_report_diagnostics(compiler, error);
    default: break;
    }
    SourceFile *file = read_source(compiler, error);
    if (!file) {
        return false;
    }
    List declarations = {0};
    bool built = build_effect(model, file, &declarations) &&
                 (!graph || mote_print_graph(compiler, file, declarations, graph, text));
    if (!mote_report_diagnostics(compiler, error) || !built) {
        return false;
    }
    return graph ? mote_text_finish(text, bytes, error) : mote_effect_write(model->effect, bytes, error);
}

static bool run_compiler(const MoteCompileDesc *desc, const MoteGraphDesc *graph, MoteBytes *bytes, MoteError *error) {
    Compiler compiler = {.desc = *desc, .records_types = graph != NULL};
    mote_begin_compiling(&compiler);
    MoteArena arena = compiler.heap.arena;
    MoteEffect effect = {.arena = arena};
    Model model = {.compiler = &compiler, .evaluate = mote_evaluate_constant, .effect = &effect};
    MoteText text = {.bytes.allocator = arena.allocator};
    *bytes = (MoteBytes){0};
    if (!mote_check_reserved(desc->reserved, sizeof desc->reserved, "MoteCompileDesc", error) ||
        (graph && !mote_check_reserved(graph->reserved, sizeof graph->reserved, "MoteGraphDesc", error))) {
        return false;
    }
    if ((uint32_t)desc->textures > MOTE_TEXTURE_EXTERNAL) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "there is no MoteTextureStorage %u", (uint32_t)desc->textures);
    }

    MoteFloatMode mode = mote_float_mode_enter();
    bool compiled = compile(&model, graph, &text, bytes, error);
    mote_float_mode_leave(mode);
    if (compiled) {
        bytes->allocator = compiler.budget.host; // The bytes outlive the budget.
    } else {
        mote_bytes_release(&text.bytes);
    }
    mote_arena_release(&effect.arena);
    mote_end_compiling(&compiler, compiled, error);
    return compiled;
}

bool mote_compile(const MoteCompileDesc *desc, MoteBytes *mtfx, MoteError *error) {
    return run_compiler(desc, NULL, mtfx, error);
}

bool mote_write_graph(const MoteCompileDesc *source, const MoteGraphDesc *desc, MoteBytes *text, MoteError *error) {
    if (source->form == MOTE_SOURCE_ASSEMBLY) {
        *text = (MoteBytes){0};
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "assembly has no graph; only a .mote or .json has");
    }
    return run_compiler(source, desc ? desc : &(MoteGraphDesc){0}, text, error);
}
