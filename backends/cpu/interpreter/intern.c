// A hash table with separate chaining, whose entries are the headers of the blocks.
#include "backends/cpu/interpreter/intern.h"

#include <string.h>
#include <xxhash.h>

typedef struct MoteInterned {
    struct MoteInterned *next;
    uint64_t hash;
    size_t size;
    size_t references;
    void *attachment;
    unsigned char bytes[];
} Interned;

static Interned *header_of(const void *block) { return (Interned *)block - 1; }

static Interned **bucket_of(const MoteInternTable *table, uint64_t hash) {
    return &table->buckets[hash & (table->bucket_count - 1)];
}

static void insert(const MoteInternTable *table, Interned *entry) {
    entry->next = *bucket_of(table, entry->hash);
    *bucket_of(table, entry->hash) = entry;
}

static bool grow(MoteInternTable *table) {
    enum { FIRST_BUCKETS = 32 };
    const MoteInternTable old = *table;
    size_t count = old.bucket_count > 0 ? 2 * old.bucket_count : FIRST_BUCKETS;
    Interned **buckets = mote_allocate(&table->allocator, count, sizeof(Interned *));
    if (!buckets) {
        return false;
    }
    table->buckets = buckets;
    table->bucket_count = count;
    for (size_t i = 0; i < old.bucket_count; i++) {
        for (Interned *entry = old.buckets[i], *next; entry; entry = next) {
            next = entry->next;
            insert(table, entry);
        }
    }
    mote_release(&table->allocator, old.buckets);
    return true;
}

void *mote_intern_begin(MoteInternTable *table, size_t size) {
    Interned *entry = mote_allocate(&table->allocator, 1, sizeof *entry + size);
    if (!entry || (table->count == table->bucket_count && !grow(table))) {
        mote_release(&table->allocator, entry);
        return NULL;
    }
    entry->size = size;
    return entry->bytes;
}

const void *mote_intern_commit(MoteInternTable *table, void *block) {
    Interned *added = header_of(block);
    added->hash = XXH3_64bits(block, added->size);
    for (Interned *entry = *bucket_of(table, added->hash); entry; entry = entry->next) {
        if (entry->hash == added->hash && entry->size == added->size && memcmp(entry->bytes, block, added->size) == 0) {
            mote_release(&table->allocator, added);
            entry->references++;
            return entry->bytes;
        }
    }
    added->references = 1;
    insert(table, added);
    table->count++;
    return block;
}

void **mote_intern_attachment(const void *block) { return &header_of(block)->attachment; }

bool mote_intern_release(MoteInternTable *table, const void *block) {
    Interned *entry = block ? header_of(block) : NULL;
    if (!entry || --entry->references > 0) {
        return false;
    }
    Interned **link = bucket_of(table, entry->hash);
    while (*link != entry) {
        link = &(*link)->next;
    }
    *link = entry->next;
    mote_release(&table->allocator, entry);
    if (--table->count == 0) {
        mote_release(&table->allocator, table->buckets);
        *table = (MoteInternTable){.allocator = table->allocator};
    }
    return true;
}
