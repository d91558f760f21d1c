// Opens an effect. A compiled file is recognised by its magic number or its extension, and a source form by its
// extension. Source is compiled in memory, and every file that the compiler reads is recorded as an input.
#include "cli/simulation/effect_file.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/isolation.h"
#include "cli/support/memory.h"
#include "cli/support/name_matcher.h"
#include "cli/support/print.h"
#include "cli/support/report.h"

enum { MEBIBYTE = 1 << 20, MIN_COMPILER_MEMORY = 256 * MEBIBYTE, LEEWAY = 64 * MEBIBYTE };

static const Flag FLAGS[] = {
    {"--memory-limit", "MIB", "fail if compiling needs more MiB (default: 3/4 of what the system allows)", NULL},
    {0},
};
const FlagGroup COMPILER_FLAGS = {"Compiling", FLAGS};

size_t flag_memory_limit(const Arguments *arguments) {
    int64_t mebibytes = flag_integer(arguments, "--memory-limit", 1, (int64_t)(SIZE_MAX / MEBIBYTE), 0);
    // Without a limit, the system would kill the command on a runaway effect, with no message. A quarter of the memory
    // is left for code, threads and scratch.
    return mebibytes > 0 ? (size_t)mebibytes * MEBIBYTE : usable_memory() / 4 * 3;
}

size_t limit_with_leeway(size_t limit) { return limit < SIZE_MAX - LEEWAY ? limit + LEEWAY : SIZE_MAX; }

EffectOptions effect_options(const Arguments *arguments) {
    size_t limit = flag_memory_limit(arguments);
    return (EffectOptions){.memory_limit = limit, .load_limit = limit_with_leeway(limit)};
}

EffectOptions effect_options_for_simulation(const Arguments *arguments) {
    EffectOptions options = effect_options(arguments);
    options.memory_limit = options.memory_limit > MIN_COMPILER_MEMORY ? options.memory_limit : MIN_COMPILER_MEMORY;
    return options;
}

typedef struct SourceForm {
    const char *extension;
    MoteSourceForm form;
} SourceForm;

static const SourceForm *find_source_form(const char *path) {
    static const SourceForm forms[] = {
        {".mote", MOTE_SOURCE_LANGUAGE}, {".mtasm", MOTE_SOURCE_ASSEMBLY}, {".json", MOTE_SOURCE_GRAPH}};
    for (size_t i = 0; i < sizeof forms / sizeof forms[0]; i++) {
        if (has_extension(path, forms[i].extension)) {
            return &forms[i];
        }
    }
    return NULL;
}

// An import that fails in the usual way will do so again, with its message, so only a crash or a hang counts here.
static bool try_import(void *desc, MoteError *error) {
    (void)error;
    mote_import(desc, NULL);
    return true;
}

// Assimp can abort or hang on a damaged FBX file, so a child process reads it first.
static bool survives_import(const char *path, FileContents contents, size_t memory_limit, MoteError *error) {
    enum { SECONDS = 5, SECONDS_PER_MEBIBYTE = 2 };
    Suspect assimp = {"it is damaged: Assimp", MOTE_ERROR_SOURCE,
                      SECONDS + SECONDS_PER_MEBIBYTE * (unsigned)(contents.size / MEBIBYTE)};
    MoteImportDesc desc = {MOTE_TABLE_MESH, path, contents.data, contents.size, .memory_limit = memory_limit};
    return !has_extension(path, ".fbx") || run_isolated(assimp, try_import, &desc, sizeof desc, error);
}

static bool open_input(void *context, const char *path, const void **data, size_t *size, MoteError *error) {
    EffectFile *file = context;
    string_list_append(&file->inputs, path);
    size_t limit = file->options.memory_limit;
    if (limit > 0 && file_size(path) > limit) {
        error->status = MOTE_ERROR_LIMIT;
        snprintf(error->message, sizeof error->message, "it is larger than the memory limit of %zu MiB",
                 limit / MEBIBYTE);
        return false;
    }
    FileContents contents;
    bool opened = read_file(path, &contents, error);
    if (opened && !survives_import(path, contents, limit, error)) {
        free(contents.data);
        return false;
    }
    *data = contents.data;
    *size = contents.size;
    return opened;
}

static void close_input(void *context, const void *data, size_t size) {
    (void)context;
    (void)size;
    free((void *)data);
}

// Prints an error that has no diagnostic from the compiler, and records it as the file's first error.
PRINTF_LIKE(2) static void report_error(EffectFile *file, const char *format, ...) {
    char message[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    print_error("%s", message);
    file->first_error = copy_string(message);
}

static void report_diagnostic(void *context, const MoteDiagnostic *diagnostic) {
    EffectFile *file = context;
    bool is_error = diagnostic->severity == MOTE_SEVERITY_ERROR;
    if (is_error && !file->first_error) {
        file->first_error = copy_string(diagnostic->text);
    }
    if (is_error || !file->options.hide_warnings) {
        size_t length = strlen(diagnostic->text);
        print_sanitized(stderr, diagnostic->text);
        fputs(length > 0 && diagnostic->text[length - 1] == '\n' ? "" : "\n", stderr);
    }
}

static void record_asset(void *context, const char *name, const char *path) {
    EffectFile *file = context;
    string_list_append(&file->asset_names, name);
    string_list_append(&file->asset_paths, path);
}

static bool compile(EffectFile *file, FileContents source, MoteSourceForm form) {
    MoteCompileDesc desc = {
        .path = file->path,
        .source = source.data,
        .source_size = source.size,
        .form = form,
        .files = {open_input, close_input, file},
        .report = report_diagnostic,
        .report_context = file,
        .skip_optimizer = file->options.skip_optimizer,
        .keep_position_and_age = file->options.keep_position_and_age,
        .memory_limit = file->options.memory_limit,
        .texture_root = file->options.texture_root,
        .source_folder = file->options.source_folder,
        .report_asset = record_asset,
        .textures = file->options.textures,
    };
    MoteBytes *result = &file->compiled;
    MoteError error;
    if (file->options.graph ? !mote_write_graph(&desc, file->options.graph, result, &error)
                            : !mote_compile(&desc, result, &error)) {
        if (!file->first_error) {
            report_error(file, "%s: %s", file->path, error.message);
        }
        return false;
    }
    FileContents *output = file->options.graph ? &file->graph : &file->mtfx;
    *output = (FileContents){result->data, result->size};
    return true;
}

// Fills in `mtfx` or `graph`.
static bool read_or_compile(EffectFile *file) {
    MoteError error;
    FileContents contents;
    if (!read_file(file->path, &contents, &error)) {
        report_error(file, "cannot read '%s': %s", file->path, error.message);
        return false;
    }
    bool has_magic = contents.size >= 4 && memcmp(contents.data, "MTFX", 4) == 0;
    if (has_magic || has_extension(file->path, ".mtfx")) {
        file->mtfx = contents;
        if (file->options.graph) {
            report_error(file, "'%s' is compiled, and only a .mote or .json has a graph", file->path);
        }
        return !file->options.graph;
    }
    const SourceForm *form = find_source_form(file->path);
    if (!form) {
        report_error(file, "cannot tell what '%s' holds: an effect's name ends in .mote, .json, .mtasm or .mtfx",
                     file->path);
    }
    if (form && contents.size == 0 && !file->options.hide_warnings) {
        warn("'%s' is empty", file->path);
    }
    file->was_source = true;
    bool compiled = form && compile(file, contents, form->form);
    free(contents.data);
    return compiled;
}

// A loaded image that a program reads takes four times its bytes in the file, so loading needs a limit of its own.
static bool load(EffectFile *file) {
    file->quota = allocate(1, sizeof *file->quota);
    file->quota->bytes_left = file->options.load_limit > 0 ? file->options.load_limit : SIZE_MAX;
    MoteLoadDesc desc = {.allocator = quota_allocator(file->quota), .keep_8_bit = true};
    MoteError error;
    file->effect = mote_effect_load_with(file->mtfx.data, file->mtfx.size, &desc, &error);
    if (!file->effect) {
        report_error(file, "%s: %s", file->path,
                     file->quota->has_refused ? "loading it would pass the memory limit" : error.message);
    }
    return file->effect != NULL;
}

bool effect_file_try_open(EffectFile *file, const char *path, EffectOptions options) {
    *file = (EffectFile){.path = path, .options = options};
    string_list_append(&file->inputs, path);
    if (!read_or_compile(file)) {
        return false;
    }
    return options.graph || (options.skip_loading && file->was_source) || load(file);
}

EffectFile effect_file_open(const char *path, EffectOptions options) {
    EffectFile file;
    if (!effect_file_try_open(&file, path, options)) {
        effect_file_close(&file);
        exit(EXIT_FAILURE);
    }
    return file;
}

void effect_file_close(EffectFile *file) {
    mote_effect_destroy(file->effect);
    free(file->quota);
    if (file->was_source) {
        mote_bytes_release(&file->compiled);
    } else {
        free(file->mtfx.data);
    }
    free(file->first_error);
    string_list_release(&file->inputs);
    string_list_release(&file->asset_names);
    string_list_release(&file->asset_paths);
}

const char *effect_file_asset_path(const EffectFile *file, const char *name) {
    for (size_t i = 0; i < file->asset_names.count; i++) {
        if (strcmp(file->asset_names.items[i], name) == 0) {
            return file->asset_paths.items[i];
        }
    }
    return NULL;
}

static void report_import_warning(void *prefix, const MoteDiagnostic *diagnostic) {
    if (prefix && diagnostic->severity == MOTE_SEVERITY_WARNING) {
        warn("%s%s", (const char *)prefix, diagnostic->message);
    }
}

MoteImportedAsset *effect_file_import(EffectFile *file, uint32_t table, const char *path, const char *warning_prefix,
                                      MoteError *error) {
    MoteImportDesc desc = {.kind = mote_effect_table(file->effect, table)->kind,
                           .path = path,
                           .files = {open_input, close_input, file},
                           .color_space = mote_effect_color_space(file->effect, table),
                           .keep_8_bit = true,
                           .report = report_import_warning,
                           .report_context = (void *)warning_prefix,
                           .memory_limit = file->options.memory_limit};
    return mote_import(&desc, error);
}

void effect_file_require_output(const EffectFile *file, const char *path) {
    for (size_t i = 0; i < file->inputs.count; i++) {
        if (is_same_file(path, file->inputs.items[i])) {
            fail("will not write over '%s', which is an input", path);
        }
    }
    const SourceForm *form = find_source_form(path);
    if (form && !(form->form == MOTE_SOURCE_GRAPH && file->graph.data)) {
        fail("will not write to '%s', which is named like source", path);
    }
    require_replaceable(path);
}

uint32_t effect_require_table(const MoteEffect *effect, const char *name, unsigned kinds, const char *flag,
                              const char *noun) {
    NameMatcher matcher = {.typed = name};
    for (uint32_t i = 0; i < mote_effect_table_count(effect); i++) {
        const MoteTable *table = mote_effect_table(effect, i);
        if (kinds >> table->kind & 1u) {
            if (strcmp(table->name, name) == 0) {
                return i;
            }
            name_matcher_add(&matcher, table->name);
        }
    }
    fail("%s: the effect has no %s '%s'; %s", flag, noun, name, name_matcher_advice(&matcher));
}
