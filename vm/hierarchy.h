// Builds the bounding-volume hierarchy that `raycast` searches. opcodes/hierarchy.h describes its words.
#ifndef MOTE_VM_HIERARCHY_H
#define MOTE_VM_HIERARCHY_H

#include <stddef.h>
#include <stdint.h>

// `raycast` gives a triangle's row as a float, which is exact up to here.
enum { MOTE_MAX_HIERARCHY_TRIANGLES = 1 << 24 };

// Returns the words that a build needs, which is 0 for no triangles.
uint64_t mote_hierarchy_capacity(uint32_t triangles);

// Builds the hierarchy of a mesh of at most MOTE_MAX_HIERARCHY_TRIANGLES, whose slot s of row r is at
// `mesh[s * stride + r]`. Returns the number of words that it takes at the start of `words`, which is 0 if no triangle
// can be hit. It allocates nothing, and gives the same words on every machine.
uint32_t mote_hierarchy_build(const uint32_t *mesh, uint32_t triangles, size_t stride, uint32_t *words);

#endif
