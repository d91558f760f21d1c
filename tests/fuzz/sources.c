// The targets that go through the compiler: source in each form, and the files that importers read.
#include <stdio.h>
#include <string.h>

#include "compiler/base/compiler.h"
#include "tests/fuzz/fuzz.h"
#include "vm/effect.h"

static bool open_sealed(void *asset, const char *path, const void **contents, size_t *size, MoteError *error) {
    static const char image[] = "P6 2 1 255 abcdef";
    static const char part[] = "const float PULL = 9.81; module Pull() { Particles.Velocity.y -= PULL; }";
    Bytes file = asset ? *(const Bytes *)asset : (Bytes){part, sizeof part - 1};
    if (mote_has_extension(path, ".png")) {
        file = (Bytes){image, sizeof image - 1};
    } else if (!asset && !mote_has_extension(path, ".mote")) {
        return mote_fail(error, MOTE_ERROR_SOURCE, "there is no such file");
    }
    *contents = file.data;
    *size = file.size;
    return true;
}

static void check_diagnostic(void *context, const MoteDiagnostic *diagnostic) {
    (void)context;
    promise(diagnostic->line > 0 && diagnostic->column > 0 && diagnostic->message[0] != '\0' &&
                strstr(diagnostic->text, diagnostic->message),
            "a diagnostic with no place or message: %s", diagnostic->text);
}

MoteCompileDesc sealed_source(Bytes text, MoteSourceForm form, const Bytes *asset) {
    return (MoteCompileDesc){.path = "effect",
                             .source = text.size > 0 ? text.data : "",
                             .source_size = text.size,
                             .form = form,
                             .files = {.open = open_sealed, .context = (void *)asset},
                             .report = check_diagnostic,
                             .allocator = small_allocator(),
                             .textures = (MoteTextureStorage)(text.size % (MOTE_TEXTURE_EXTERNAL + 1))};
}

// Returns NULL if the source is refused. A source that compiles must also load.
static MoteEffect *build(const MoteCompileDesc *source, MoteError *error) {
    MoteBytes mtfx = {0};
    if (!mote_compile(source, &mtfx, error)) {
        promise_refusal(error);
        return NULL;
    }
    MoteEffect *effect = mote_effect_load(mtfx.data, mtfx.size, &source->allocator, error);
    promise(effect || error->status == MOTE_ERROR_MEMORY, "it compiles, but does not load: %s", error->message);
    mote_bytes_release(&mtfx);
    return effect;
}

// Checks that `text`, which is the effect in another form, compiles to the same code. Releases `text`.
static void promise_same_code(const MoteEffect *effect, MoteBytes *text, MoteSourceForm form, const char *noun) {
    MoteCompileDesc source = sealed_source((Bytes){text->data, text->size}, form, NULL);
    MoteError error = {0};
    MoteEffect *again = build(&source, &error);
    promise(again || error.status != MOTE_ERROR_SOURCE, "its %s does not compile: %s", noun, error.message);
    promise(!again || again->code_hash == effect->code_hash, "its %s gives other code", noun);
    mote_effect_destroy(again);
    mote_bytes_release(text);
}

static void convert(const MoteCompileDesc *source, const MoteEffect *effect) {
    MoteBytes text = {0};
    if (mote_effect_disassemble(effect, &text, NULL)) {
        promise_same_code(effect, &text, MOTE_SOURCE_ASSEMBLY, "disassembly");
    }
    if (source->form == MOTE_SOURCE_LANGUAGE && !source->files.context && mote_write_graph(source, NULL, &text, NULL)) {
        promise_same_code(effect, &text, MOTE_SOURCE_GRAPH, "graph");
    }
    if (source->form == MOTE_SOURCE_GRAPH) {
        mote_write_graph(source,
                         &(MoteGraphDesc){.format = (MoteGraphFormat)(source->source_size % 2), .source_folder = ".."},
                         &text, NULL);
        mote_bytes_release(&text);
    }
}

static bool run_source(Bytes text, MoteSourceForm form, const Bytes *asset) {
    MoteCompileDesc source = sealed_source(text, form, asset);
    MoteEffect *effect = build(&source, &(MoteError){0});
    if (effect) {
        exercise(effect);
        convert(&source, effect);
    }
    mote_effect_destroy(effect);
    return effect != NULL;
}

bool run_language(Bytes input) { return run_source(input, MOTE_SOURCE_LANGUAGE, NULL); }
bool run_assembly(Bytes input) { return run_source(input, MOTE_SOURCE_ASSEMBLY, NULL); }
bool run_graph(Bytes input) { return run_source(input, MOTE_SOURCE_GRAPH, NULL); }

// Importers

// Declares the input as the asset A, and plays a few particles that evaluate the expression `value`.
static bool run_asset(Bytes input, const char *kind, const char *extension, const char *value) {
    char text[256];
    int size = snprintf(text, sizeof text,
                        "%s A(file: \"a.%s\"); emitter E { emitter_update { spawn(2); }"
                        " particle_spawn { float3 u = random(float3(0), 1); Particles.Position = %s; } }",
                        kind, extension, value);
    return run_source((Bytes){text, (size_t)size}, MOTE_SOURCE_LANGUAGE, &input);
}

static bool run_field(Bytes input, const char *extension) {
    return run_asset(input, "field", extension, "A.sample(u)");
}
static bool run_points(Bytes input, const char *extension) { return run_asset(input, "points", extension, "A.Count"); }

static bool run_mesh_and_points(Bytes input, const char *extension) {
    bool is_mesh = run_asset(input, "mesh", extension, "A.point(u) + A.normal(u)");
    return run_points(input, extension) || is_mesh;
}

bool run_fga(Bytes input) { return run_field(input, "fga"); }
bool run_vf(Bytes input) { return run_field(input, "vf"); }
bool run_obj(Bytes input) { return run_mesh_and_points(input, "obj"); }
bool run_ply(Bytes input) { return run_mesh_and_points(input, "ply"); }
bool run_pcache(Bytes input) { return run_points(input, "pcache"); }
