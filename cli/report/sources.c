// Compiles and loads a built-in effect.
#include "cli/report/sources.h"

#include <string.h>

MoteEffect *compile_built_in(const char *text, MoteSourceForm form, MoteError *error) {
    const MoteCompileDesc desc = {.path = "built-in", .source = text, .source_size = strlen(text), .form = form};
    MoteBytes mtfx;
    if (!mote_compile(&desc, &mtfx, error)) {
        return NULL;
    }
    MoteEffect *effect = mote_effect_load(mtfx.data, mtfx.size, NULL, error);
    mote_bytes_release(&mtfx);
    return effect;
}
