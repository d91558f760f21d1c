// mote info: lists what an effect takes from its host, stores and draws.
#include <stdlib.h>

#include "cli/commands/commands.h"
#include "cli/simulation/effect_file.h"
#include "cli/support/print.h"
#include "cli/support/report.h"

enum { SLOT_BYTES = 4, MAX_SHOWN_COMPONENTS = 16 };

// Prints a parameter, with its default in the form that --set takes.
static void print_parameter(const MoteParameter *parameter) {
    uint32_t width = parameter->type.width;
    size_t count = (size_t)parameter->default_count * width;
    printf("user %s%s %s =", mote_type_name(parameter->type), parameter->is_array ? "[]" : "", parameter->name);
    for (size_t i = 0; i < count && i < MAX_SHOWN_COMPONENTS; i++) {
        uint32_t bits = parameter->defaults[i % width * parameter->default_count + i / width];
        printf("%c%s", i == 0 ? ' ' : ',', format_component(parameter->type.scalar, bits).text);
    }
    if (parameter->is_array) {
        printf("%s (%u element%s)", count > MAX_SHOWN_COMPONENTS ? ",..." : "", parameter->default_count,
               plural(parameter->default_count));
    }
    putchar('\n');
}

static void print_layout(const MoteLayout *layout, int indent) {
    for (uint32_t i = 0; i < layout->variable_count; i++) {
        printf("%*s%-8s %s\n", indent, "", mote_type_name(layout->variables[i].type), layout->variables[i].name);
    }
}

static void print_renderer(const MoteEffect *effect, const MoteRenderer *renderer) {
    static const char *const kinds[] = {"sprites", "meshes", "ribbons", "lights", "decals"};
    static const char *const blends[] = {"alpha", "additive", "premultiplied", "opaque"};
    static const char *const facings[] = {"camera", "velocity", "axis"};
    static const char *const sorts[] = {"none", "depth", "age"};
    printf("  render %s: ", kinds[renderer->kind]);
    if (renderer->kind != MOTE_RENDER_LIGHTS) {
        printf("blend %s, ", blends[renderer->blend]);
    }
    printf("sort %s%s", sorts[renderer->sort], renderer->is_lit ? ", lit" : "");
    if (renderer->kind == MOTE_RENDER_SPRITES) {
        printf(", facing %s", facings[renderer->facing]);
    }
    if (renderer->flipbook[0] * renderer->flipbook[1] > 1) {
        printf(", flipbook %ux%u", renderer->flipbook[0], renderer->flipbook[1]);
    }
    if (renderer->texture != MOTE_NONE) {
        printf(", texture %s", mote_effect_table(effect, renderer->texture)->name);
    }
    if (renderer->mesh != MOTE_NONE) {
        printf(", mesh %s", mote_effect_table(effect, renderer->mesh)->name);
    }
    if (renderer->material[0]) {
        fputs(", material ", stdout);
        print_sanitized(stdout, renderer->material);
    }
    printf(", %u B a record\n", renderer->streams.slot_count * SLOT_BYTES);
    print_layout(&renderer->streams, 4);
}

static double table_bytes(const MoteTable *table) {
    return (double)table->capacity * table->layout.slot_count * SLOT_BYTES;
}

static void print_texture(const MoteTexture *texture, const MoteTable *table) {
    if (texture->storage == MOTE_TEXTURE_BAKED) {
        fputs(format_bytes(table_bytes(table) / (texture->levels ? SLOT_BYTES : 1)).text, stdout);
        return;
    }
    printf("%s, ", texture->srgb ? "sRGB" : "linear");
    if (texture->storage == MOTE_TEXTURE_EMBEDDED) {
        printf("%s, ", format_bytes(texture->byte_count).text);
    }
    fputs(texture->storage == MOTE_TEXTURE_EMBEDDED ? "embedded from " : "external at ", stdout);
    print_sanitized(stdout, texture->path);
}

static void print_bounds(const MoteBox *box) {
    printf("  bounds %g,%g,%g to %g,%g,%g\n", (double)box->min[0], (double)box->min[1], (double)box->min[2],
           (double)box->max[0], (double)box->max[1], (double)box->max[2]);
}

static void print_name(const char *name) { print_sanitized(stdout, *name ? name : "(unnamed)"); }

// An effect stores no names of materials or joints, and no clips, so the mesh's file is read again.
static void print_mesh_file(EffectFile *file, uint32_t table) {
    const char *path = effect_file_asset_path(file, mote_effect_table(file->effect, table)->name);
    if (!path) {
        return;
    }
    MoteError error;
    MoteImportedAsset *mesh = effect_file_import(file, table, path, NULL, &error);
    if (!mesh) {
        fail("%s", error.message);
    }
    for (uint32_t i = 0; i < mesh->surface_count; i++) {
        printf("  surface %u: ", i);
        print_name(mesh->surface_names[i]);
        putchar('\n');
    }
    for (uint32_t i = 0; i < mesh->joint_count; i++) {
        printf("  joint %u: ", i);
        print_name(mesh->joints[i].name);
        if (mesh->joints[i].parent != MOTE_NONE) {
            printf(", below %u", mesh->joints[i].parent);
        }
        putchar('\n');
    }
    for (uint32_t i = 0; i < mesh->clip_count; i++) {
        printf("  clip %u: ", i);
        print_name(mesh->clips[i].name);
        printf(", %.4g s\n", mesh->clips[i].duration);
    }
    mote_imported_asset_destroy(mesh);
}

static void print_table(const MoteEffect *effect, uint32_t index) {
    const MoteTable *table = mote_effect_table(effect, index);
    static const char *const kinds[] = {
        [MOTE_TABLE_EMITTER] = "emitter", [MOTE_TABLE_GRID] = "grid",         [MOTE_TABLE_TARGET] = "target",
        [MOTE_TABLE_EVENT] = "event",     [MOTE_TABLE_TEXTURE] = "texture",   [MOTE_TABLE_FIELD] = "field",
        [MOTE_TABLE_MESH] = "mesh",       [MOTE_TABLE_POINTS] = "points",     [MOTE_TABLE_COLLIDERS] = "colliders",
        [MOTE_TABLE_JOINTS] = "joints",   [MOTE_TABLE_SKELETON] = "skeleton",
    };
    printf("%s %s: ", kinds[table->kind], table->name);
    if (table->kind == MOTE_TABLE_EMITTER || table->kind == MOTE_TABLE_EVENT) {
        printf("capacity %u, %u B a %s, %s when full\n", table->capacity, table->layout.slot_count * SLOT_BYTES,
               table->kind == MOTE_TABLE_EMITTER ? "particle" : "record", format_bytes(table_bytes(table)).text);
    } else {
        for (uint32_t axis = 0; axis < table->dimensions; axis++) {
            printf("%s%u", axis == 0 ? "size " : "x", table->size[axis]);
        }
        fputs(", ", stdout);
        if (table->kind == MOTE_TABLE_TEXTURE) {
            print_texture(mote_effect_texture(effect, index), table);
        } else {
            fputs(format_bytes(table_bytes(table)).text, stdout);
        }
        putchar('\n');
    }
    print_layout(&table->layout, 2);
    if (mote_effect_bounds(effect, index)) {
        print_bounds(mote_effect_bounds(effect, index));
    }
}

static void print_tables(EffectFile *file) {
    const MoteEffect *effect = file->effect;
    for (uint32_t i = 0; i < mote_effect_table_count(effect); i++) {
        const MoteTable *table = mote_effect_table(effect, i);
        if (table->kind == MOTE_TABLE_NEIGHBORS) {
            printf("neighbors %s: cell %g\n", table->name, (double)table->cell_size);
        } else if (table->kind != MOTE_TABLE_ARRAY && table->kind != MOTE_TABLE_HIERARCHY) {
            print_table(effect, i);
        }
        if (table->kind == MOTE_TABLE_MESH) {
            print_mesh_file(file, i);
        }
        for (uint32_t r = 0; r < mote_effect_renderer_count(effect); r++) {
            if (mote_effect_renderer(effect, r)->table == i) {
                print_renderer(effect, mote_effect_renderer(effect, r));
            }
        }
    }
}

static void print_memory(const EffectFile *file) {
    double state = 0;
    for (uint32_t i = 0; i < mote_effect_table_count(file->effect); i++) {
        const MoteTable *table = mote_effect_table(file->effect, i);
        state += STATE_TABLES >> table->kind & 1u ? table_bytes(table) : 0;
    }
    printf("memory: %s as a .mtfx, %s loaded, up to %s of particles and cells for each instance\n",
           format_bytes((double)file->mtfx.size).text, format_bytes((double)mote_effect_memory(file->effect)).text,
           format_bytes(state).text);
}

static int print_info(const Arguments *arguments) {
    EffectFile file = effect_file_open(arguments->files[0], effect_options(arguments));
    for (uint32_t i = 0; i < mote_effect_parameter_count(file.effect); i++) {
        print_parameter(mote_effect_parameter(file.effect, i));
    }
    print_tables(&file);
    print_memory(&file);
    effect_file_close(&file);
    return EXIT_SUCCESS;
}

const Command INFO_COMMAND = {
    .name = "info",
    .summary = "List an effect's parameters, stored attributes, render streams and memory",
    .example = "mote info examples/fireworks.mote",
    .files = ONE_FILE,
    .groups = {&COMPILER_FLAGS},
    .run = print_info,
};
