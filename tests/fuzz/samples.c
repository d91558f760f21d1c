// Builds the seed corpus from the examples and the tests' effect files, in each form.
#define _POSIX_C_SOURCE 200809L
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"

typedef enum Form { FORM_LANGUAGE, FORM_GRAPH, FORM_MTFX, FORM_ASSEMBLY } Form;

// Returns no bytes if the source does not compile.
static MoteBytes convert(const MoteCompileDesc *source, Form form) {
    MoteBytes bytes = {0};
    if (form == FORM_GRAPH) {
        mote_write_graph(source, NULL, &bytes, NULL);
    } else if (mote_compile(source, &bytes, NULL) && form == FORM_ASSEMBLY) {
        MoteEffect *effect = mote_effect_load(bytes.data, bytes.size, NULL, NULL);
        mote_bytes_release(&bytes);
        promise(effect && mote_effect_disassemble(effect, &bytes, NULL), "a sample does not load");
        mote_effect_destroy(effect);
    }
    return bytes;
}

static bool offer(Bytes text, bool is_assembly, Form form, SampleTaker *take, void *context) {
    if (form == (is_assembly ? FORM_ASSEMBLY : FORM_LANGUAGE)) {
        return take(context, text);
    }
    if (form == FORM_LANGUAGE) {
        return true;
    }
    MoteCompileDesc source = sealed_source(text, is_assembly ? MOTE_SOURCE_ASSEMBLY : MOTE_SOURCE_LANGUAGE, NULL);
    MoteBytes bytes = convert(&source, form);
    bool wants_more = bytes.size == 0 || take(context, (Bytes){bytes.data, bytes.size});
    mote_bytes_release(&bytes);
    return wants_more;
}

static void sample(Form form, SampleTaker *take, void *context) {
    static const char *const patterns[] = {
        MOTE_SOURCE_DIR "/examples/*.mote",
        MOTE_SOURCE_DIR "/examples/*.mtasm",
        MOTE_SOURCE_DIR "/tests/effects/*/*.mote",
        MOTE_SOURCE_DIR "/tests/effects/*/*.mtasm",
        MOTE_SOURCE_DIR "/tests/compiler/node_graph/*.mote",
        MOTE_SOURCE_DIR "/tests/runtime/player/*.mote",
    };
    glob_t files = {0};
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
        glob(patterns[i], i > 0 ? GLOB_APPEND : 0, NULL, &files);
    }
    bool wants_more = true;
    for (size_t i = 0; i < files.gl_pathc && wants_more; i++) {
        Bytes file = read_whole(files.gl_pathv[i]);
        bool is_assembly = strcmp(strrchr(files.gl_pathv[i], '.'), ".mtasm") == 0;
        wants_more = offer(file, is_assembly, form, take, context);
        free((void *)file.data);
    }
    globfree(&files);
}

void sample_language(SampleTaker *take, void *context) { sample(FORM_LANGUAGE, take, context); }
void sample_assembly(SampleTaker *take, void *context) { sample(FORM_ASSEMBLY, take, context); }
void sample_graphs(SampleTaker *take, void *context) { sample(FORM_GRAPH, take, context); }
void sample_mtfx(SampleTaker *take, void *context) { sample(FORM_MTFX, take, context); }
