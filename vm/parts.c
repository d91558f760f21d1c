// Finds the owners of parts by their names, and builds the parts that are not stored.
#include "vm/parts.h"

#include <assert.h>
#include <string.h>

#include "vm/fixed_columns.h"
#include "vm/hierarchy.h"

const char *mote_part_word(MoteTableKind kind) {
    static const char *const words[MOTE_TABLE_KIND_COUNT] = {
        [MOTE_TABLE_JOINTS] = "Joints", [MOTE_TABLE_SKELETON] = "Skeleton", [MOTE_TABLE_HIERARCHY] = "Hierarchy"};
    return words[kind];
}

// A texture can be a height field, which has a pose.
bool mote_can_have_part(MoteTableKind owner, MoteTableKind part) {
    return mote_part_word(part) &&
           (owner == MOTE_TABLE_MESH || (owner == MOTE_TABLE_TEXTURE && part == MOTE_TABLE_JOINTS));
}

bool mote_is_part_of(const MoteTable *part, const MoteTable *owner) {
    if (!mote_can_have_part(owner->kind, part->kind)) {
        return false;
    }
    size_t length = strlen(owner->name);
    return strncmp(part->name, owner->name, length) == 0 && part->name[length] == '.' &&
           strcmp(part->name + length + 1, mote_part_word(part->kind)) == 0;
}

const char *mote_link_parts(MoteEffect *effect) {
    for (uint32_t index = 0; index < effect->table_count; index++) {
        const MoteTable *table = &effect->tables[index];
        MoteAssetInfo *info = &effect->assets[index];
        info->owner = MOTE_NONE;
        for (uint32_t i = 0; i < MOTE_PART_KIND_COUNT; i++) {
            info->parts[i] = MOTE_NONE;
        }
        if (!mote_table_is(table, MOTE_TRAIT_PART)) {
            continue;
        }
        uint32_t owner = 0;
        while (owner < index && !mote_is_part_of(table, &effect->tables[owner])) {
            owner++;
        }
        if (owner == index || mote_part_of(effect, owner, table->kind) != MOTE_NONE) {
            return "a part follows no asset that can have it, or is there twice";
        }
        if (table->kind == MOTE_TABLE_HIERARCHY && effect->tables[owner].capacity > MOTE_MAX_HIERARCHY_TRIANGLES) {
            return "a mesh has more triangles than the limit for ray casts";
        }
        info->owner = owner;
        effect->assets[owner].parts[table->kind - MOTE_FIRST_PART_KIND] = index;
        if (table->kind == MOTE_TABLE_SKELETON) {
            effect->tables[owner].skeleton = table;
        }
    }
    return NULL;
}

// Building takes more memory than the finished tree, so the arena gets a copy.
const MoteTable *mote_build_hierarchy_table(const MoteTable *mesh, MoteArena *arena) {
    assert(mesh->capacity <= MOTE_MAX_HIERARCHY_TRIANGLES);
    static const uint8_t scalar = MOTE_INT;
    uint64_t capacity = mote_hierarchy_capacity(mesh->capacity);
    uint32_t *scratch = mote_allocate_raw(&arena->allocator, (size_t)capacity, sizeof *scratch);
    if (!scratch) {
        return NULL;
    }
    uint32_t count = mote_hierarchy_build(mesh->data, mesh->capacity, mesh->capacity, scratch);
    MoteTable *table = mote_arena_allocate(arena, 1, sizeof *table);
    uint32_t *words = table ? mote_arena_allocate(arena, count + MOTE_ALIGNMENT / sizeof *words, sizeof *words) : NULL;
    if (words) {
        words += -(uintptr_t)words % MOTE_ALIGNMENT / sizeof *words;
        memcpy(words, scratch, count * sizeof *words);
        *table = (MoteTable){.name = "",
                             .kind = MOTE_TABLE_HIERARCHY,
                             .layout = mote_fixed_columns(MOTE_TABLE_HIERARCHY),
                             .capacity = count,
                             .dimensions = 1,
                             .size = {count, 1, 1},
                             .data = words};
        table->layout.scalars = &scalar;
    }
    mote_release(&arena->allocator, scratch);
    return words ? table : NULL;
}
