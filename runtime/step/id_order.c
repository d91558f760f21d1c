// Measures the longest runs of rising IDs at both ends of an instance's particles.
#include "runtime/step/id_order.h"

static uint32_t id_distance(uint32_t from, uint32_t to) { return (to - from) & MOTE_ID_MASK; }

static uint32_t end_of_oldest_run(const uint32_t *ids, uint32_t count) {
    uint32_t end = 1;
    while (end < count && id_distance(ids[0], ids[end]) > id_distance(ids[0], ids[end - 1])) {
        end++;
    }
    return end;
}

static uint32_t start_of_newest_run(const uint32_t *ids, uint32_t count, uint32_t lowest) {
    uint32_t newest = ids[count - 1];
    uint32_t start = mote_max(count - 1, lowest);
    while (start > lowest && id_distance(ids[start - 1], newest) > id_distance(ids[start], newest)) {
        start--;
    }
    return start;
}

bool mote_find_id_order(MoteBatch *batch, const MoteDispatch *dispatch, uint32_t table, MoteError *error) {
    const MoteStore *store = &batch->stores[table];
    uint32_t *old_ends = mote_batch_column(batch, mote_place_slot(batch->effect, table, MOTE_PLACE_OLD_END));
    uint32_t *new_starts = mote_batch_column(batch, mote_place_slot(batch->effect, table, MOTE_PLACE_NEW_START));
    for (uint32_t i = 0; i < dispatch->range_count; i++) {
        uint32_t instance = dispatch->ranges[i].instance;
        MoteRegion region = {batch->effect->emitters[store->table->emitter].id_slot, 1, store->pool.starts[instance],
                             store->pool.rows[instance]};
        old_ends[instance] = new_starts[instance] = region.row_count;
        if (region.row_count == 0 || !mote_ids_have_wrapped(store, instance)) {
            continue;
        }
        MoteMapping ids;
        if (!mote_map_for_read(&ids, &store->pool, region, error)) {
            return false;
        }
        old_ends[instance] = end_of_oldest_run(ids.words, region.row_count);
        new_starts[instance] = start_of_newest_run(ids.words, region.row_count, old_ends[instance]);
        mote_unmap(&ids);
    }
    return true;
}
