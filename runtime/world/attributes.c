// Finds attributes in the places that can hold them.
#include "runtime/world/attributes.h"

static const MoteVariable *find_builtin(const MoteLayout *layout, MoteAttributeId id) {
    return mote_layout_find_builtin(layout, mote_attribute(id)->name, mote_attribute(id)->type);
}

// With neither a `stored` nor a `fixed` variable, every row has the default of the `builtin` attribute.
static bool open_view(MoteAttributeView *view, const MoteStore *store, uint32_t instance, const MoteVariable *stored,
                      const MoteVariable *fixed, const MoteAttribute *builtin, MoteError *error) {
    *view = (MoteAttributeView){.words = view->defaults, .stride = 1};
    if (stored) {
        MoteRegion region = {stored->slot, stored->type.width, store->pool.starts[instance],
                             store->pool.rows[instance]};
        bool mapped = mote_map_for_read(&view->mapping, &store->pool, region, error);
        *view = (MoteAttributeView){view->mapping.words, view->mapping.stride, 1, view->mapping, {0}};
        return mapped;
    }
    if (fixed) {
        view->words = store->table->fixed_values + fixed->slot;
    } else if (builtin->type.scalar == MOTE_BOOL) {
        view->defaults[0] =
            UINT32_MAX; // The only such attribute is Alive, and every particle that can be read is alive.
    } else {
        memcpy(view->defaults, builtin->at_birth, sizeof view->defaults);
    }
    return true;
}

bool mote_attribute_open(MoteAttributeView *view, const MoteStore *store, uint32_t instance, MoteAttributeId id,
                         MoteError *error) {
    return open_view(view, store, instance, find_builtin(&store->table->layout, id),
                     find_builtin(&store->table->fixed, id), mote_attribute(id), error);
}

bool mote_attribute_open_named(MoteAttributeView *view, const MoteStore *store, uint32_t instance, const char *name,
                               MoteError *error) {
    return open_view(view, store, instance, mote_layout_find(&store->table->layout, name),
                     mote_layout_find(&store->table->fixed, name), mote_builtin_attribute(name), error);
}

bool mote_attribute_is_computed(const MoteTable *table, const char *name) {
    return strcmp(name, mote_attribute(MOTE_ATTRIBUTE_NORMALIZED_AGE)->name) == 0 &&
           !mote_layout_find(&table->layout, name) && !mote_layout_find(&table->fixed, name);
}

// Returns a built-in attribute whose value is known although it is neither stored nor fixed, or NULL.
static const MoteAttribute *find_implied(const MoteTable *table, const char *name) {
    const MoteAttribute *attribute = table->kind == MOTE_TABLE_EMITTER ? mote_builtin_attribute(name) : NULL;
    if (attribute && attribute->id == MOTE_ATTRIBUTE_NORMALIZED_AGE) {
        bool has_age =
            find_builtin(&table->layout, MOTE_ATTRIBUTE_AGE) || find_builtin(&table->fixed, MOTE_ATTRIBUTE_AGE);
        bool has_lifetime = find_builtin(&table->layout, MOTE_ATTRIBUTE_LIFETIME);
        return has_age || !has_lifetime ? attribute : NULL;
    }
    return attribute && (attribute->always_known || attribute->id == MOTE_ATTRIBUTE_ALIVE) ? attribute : NULL;
}

bool mote_table_find_attribute(const MoteTable *table, const char *name, MoteType *type) {
    if (!table || !mote_table_is(table, MOTE_TRAIT_SIMULATED)) {
        return false;
    }
    const MoteVariable *variable = mote_layout_find(&table->layout, name);
    variable = variable ? variable : mote_layout_find(&table->fixed, name);
    const MoteAttribute *implied = variable ? NULL : find_implied(table, name);
    if (type && (variable || implied)) {
        *type = variable ? variable->type : implied->type;
    }
    return variable || implied;
}
