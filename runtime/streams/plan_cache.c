// An entry is one block: its key and its plan, then the layout's fields, the plan's parts, and the fields' names.
#include "runtime/streams/plan_cache.h"

#include <string.h>

enum { TYPICAL_SIZE = 1280 }; // The bytes of an entry with a transform and a colour. No block is smaller.

typedef struct MoteCachedPlan {
    MotePackOptions options;
    MoteRecordLayout layout;
    MotePackPlan plan;
    MoteField fields[];
} MoteCachedPlan;

static bool is_same_space(const MoteAxisMap *a, const MoteAxisMap *b) {
    return memcmp(a->axes, b->axes, sizeof a->axes) == 0 && memcmp(a->signs, b->signs, sizeof a->signs) == 0 &&
           bits_of(a->unit) == bits_of(b->unit);
}

static bool is_entry_for(const MoteCachedPlan *entry, const MoteRecordLayout *layout, const MotePackOptions *options) {
    const MoteRecordLayout *own = &entry->layout;
    const MotePackOptions *key = &entry->options;
    bool is_same = own->field_count == layout->field_count && own->stride == layout->stride &&
                   own->form == layout->form && memcmp(own->reserved, layout->reserved, sizeof own->reserved) == 0 &&
                   key->any_turned == options->any_turned && key->any_stretched == options->any_stretched &&
                   key->has_trailer == options->has_trailer && key->slot_values == options->slot_values &&
                   is_same_space(&key->space, &options->space);
    for (uint32_t i = 0; is_same && i < layout->field_count; i++) {
        const MoteField *field = layout->fields ? &layout->fields[i] : NULL;
        is_same = field && field->stream && field->format == entry->fields[i].format &&
                  field->offset == entry->fields[i].offset && strcmp(field->stream, entry->fields[i].stream) == 0;
    }
    return is_same;
}

static const MotePackPlan *move_to_front(MoteCachedPlan **entries, size_t at) {
    MoteCachedPlan *entry = entries[at];
    for (; at > 0; at--) {
        entries[at] = entries[at - 1];
    }
    entries[0] = entry;
    return &entry->plan;
}

__attribute__((always_inline)) static inline void prefetch(const void *memory, size_t size) {
#pragma GCC unroll 32
    for (size_t offset = 0; offset < size; offset += MOTE_ALIGNMENT) {
        __builtin_prefetch((const char *)memory + offset);
    }
}

void mote_renderer_prefetch(const MoteRendererCache *cache) {
    if (cache->plans[0]) {
        prefetch(cache->plans[0], TYPICAL_SIZE);
    }
    prefetch(cache->stage, sizeof(MoteStage));
    __builtin_prefetch(cache + 1); // Hosts pack renderers in order.
    __builtin_prefetch(cache->pool->span_of);
    __builtin_prefetch(cache->pool->spans);
}

const MotePackPlan *mote_plan_cache_find(MoteRendererCache *cache, const MoteRecordLayout *layout,
                                         const MotePackOptions *options) {
    for (size_t at = 0; at < MOTE_PLANS_PER_RENDERER && cache->plans[at]; at++) {
        if (is_entry_for(cache->plans[at], layout, options)) {
            return move_to_front(cache->plans, at);
        }
    }
    return NULL;
}

const MotePackPlan *mote_plan_cache_add(MoteRendererCache *cache, const MoteAllocator *allocator,
                                        const MoteRecordLayout *layout, const MotePackOptions *options,
                                        const MotePackPlan *plan) {
    size_t parts_size = plan->rules.part_count * sizeof(PackPart);
    size_t size = sizeof(MoteCachedPlan) + layout->field_count * sizeof(MoteField) + parts_size;
    for (uint32_t i = 0; i < layout->field_count; i++) {
        size += strlen(layout->fields[i].stream) + 1;
    }
    // The last entry's block is used again, so a host that takes turns with many layouts stops allocating too.
    enum { LAST = MOTE_PLANS_PER_RENDERER - 1 };
    if (!mote_reserve(allocator, &cache->plans[LAST], size > TYPICAL_SIZE ? size : TYPICAL_SIZE, 1)) {
        return NULL;
    }
    MoteCachedPlan *entry = cache->plans[LAST];
    *entry = (MoteCachedPlan){*options, *layout, *plan};
    entry->layout.fields = entry->fields;
    entry->plan.parts = memcpy(entry->fields + layout->field_count, plan->parts, parts_size);
    char *name = (char *)entry->plan.parts + parts_size;
    for (uint32_t i = 0; i < layout->field_count; i++) {
        size_t length = strlen(layout->fields[i].stream) + 1;
        entry->fields[i] = layout->fields[i];
        entry->fields[i].stream = memcpy(name, layout->fields[i].stream, length);
        name += length;
    }
    return move_to_front(cache->plans, LAST);
}
