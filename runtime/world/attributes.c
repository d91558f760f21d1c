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
        const MotePool *pool = &store->pool;
        MoteRegion region = {stored->slot, stored->type.width, pool->starts[instance], pool->rows[instance]};
        bool mapped = mote_map_for_read(&view->mapping, pool, region, error);
        view->words = view->mapping.words;
        view->stride = view->mapping.stride;
        view->pitch = 1;
        return mapped;
    }
    if (fixed) {
        view->words = store->table->fixed_values + fixed->slot;
    } else if (builtin->type.scalar == MOTE_BOOL) {
        view->defaults[0] = UINT32_MAX; // This is Alive, and every particle that can be read is alive.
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

static bool read_normalized_age(const MoteStore *store, uint32_t instance, char *values, MoteError *error) {
    MoteAttributeView age;
    MoteAttributeView lifetime = {0};
    bool opened = mote_attribute_open(&age, store, instance, MOTE_ATTRIBUTE_AGE, error) &&
                  mote_attribute_open(&lifetime, store, instance, MOTE_ATTRIBUTE_LIFETIME, error);
    for (uint32_t row = 0; opened && row < store->pool.rows[instance]; row++) {
        float value = mote_saturate(mote_attribute_at(&age, row, 0) / mote_attribute_at(&lifetime, row, 0));
        memcpy(values + row * sizeof value, &value, sizeof value);
    }
    mote_attribute_close(&age);
    mote_attribute_close(&lifetime);
    return opened;
}

bool mote_attribute_read(const MoteStore *store, uint32_t instance, const char *name, MoteType type, char *values,
                         MoteError *error) {
    const MoteVariable *stored = mote_layout_find(&store->table->layout, name);
    const MoteVariable *fixed = mote_layout_find(&store->table->fixed, name);
    const MoteAttribute *implied = stored || fixed ? NULL : mote_builtin_attribute(name);
    if (!stored && !fixed && implied->id == MOTE_ATTRIBUTE_NORMALIZED_AGE) {
        return read_normalized_age(store, instance, values, error);
    }
    MoteAttributeView view;
    bool opened = open_view(&view, store, instance, stored, fixed, implied, error);
    mote_rows_to_host(values, view.words, view.stride, view.pitch, opened ? store->pool.rows[instance] : 0, type);
    mote_attribute_close(&view);
    return opened;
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
