// Locations in node graphs, where a message names a node and a pin as well as a line.
#include "compiler/base/compiler.h"

enum { LETTER_COUNT = 26 };

SourceLocation mote_at_pin(Heap *heap, SourceLocation location, const char *pin) {
    if (location.node) {
        NodeLocation node = {.graph = location.node->graph, .node = location.node->node, .pin = pin};
        location.node = mote_copy(heap, &node, sizeof node);
    }
    return location;
}

SourceLocation mote_consumer_or(SourceLocation value, SourceLocation otherwise) {
    if (value.node && value.node->pin) {
        return value;
    }
    return value.node && value.node->link.file ? value.node->link : otherwise;
}

const char *mote_lettered_pin(Heap *heap, uint32_t index) {
    const char *prefix = index >= LETTER_COUNT ? mote_lettered_pin(heap, index / LETTER_COUNT - 1) : "";
    return mote_format(heap, "%s%c", prefix, (char)('a' + index % LETTER_COUNT));
}
