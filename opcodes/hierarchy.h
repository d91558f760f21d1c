// The layout of a mesh's bounding-volume hierarchy, which vm/hierarchy.c writes and raycast.h reads.
//
// A hierarchy is an array of words. The first is the link to the root node. The leaves follow, and then the nodes. A
// leaf of n triangles is TRIANGLE_WORDS runs of n words, and a node is runs of NODE_WIDTH words, so that one vector
// load takes the same coordinate of all their triangles or children. A load of up to 16 words from the start of any run
// stays inside the array.
#ifndef MOTE_OPCODES_HIERARCHY_H
#define MOTE_OPCODES_HIERARCHY_H

enum {
    HIERARCHY_MAX_DEPTH = 20, // The most nodes on a path from the root.
    HIERARCHY_MAX_LEAF = 8,   // The most triangles in a leaf.

    // A link is half the offset of a node or a leaf, followed by this many bits that count the leaf's triangles. They
    // are 0 for a node.
    LINK_COUNT_BITS = 4,
};

// The runs of a leaf.
enum {
    TRIANGLE_ROW,     // The triangle's row in the mesh.
    TRIANGLE_CORNERS, // x, y and z of each corner in turn. They are finite.
    TRIANGLE_WORDS = TRIANGLE_CORNERS + 9
};

// The offsets of a node's runs. The offset of a node is a multiple of NODE_WORDS.
enum {
    NODE_WIDTH = 8,
    // The boxes of the children: low x, high x, low y, and so on. An unused child's box runs from infinity down to
    // minus infinity.
    NODE_BOXES = 0,
    // For each octant of a direction, the numbers of the children from the farthest to the nearest, in four bits each
    // from the lowest. Bit 0, 1 or 2 of an octant says that x, y or z is negative.
    NODE_ORDERS = NODE_BOXES + 6 * NODE_WIDTH,
    NODE_LINKS = NODE_ORDERS + NODE_WIDTH,
    NODE_WORDS = NODE_LINKS + NODE_WIDTH
};

LANE_FN uint32_t link_to(uint32_t offset, uint32_t triangles) { return offset / 2 << LINK_COUNT_BITS | triangles; }
LANE_FN uint32_t link_offset(uint32_t link) { return (link >> LINK_COUNT_BITS) * 2; }
LANE_FN uint32_t link_triangles(uint32_t link) { return link & ((1U << LINK_COUNT_BITS) - 1); }

#endif
