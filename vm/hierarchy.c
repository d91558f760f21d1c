// A top-down builder with the binned surface area heuristic (SAH), after Wald, "On fast Construction of SAH-based
// Bounding Volume Hierarchies".
//
// The triangles are copied to where the leaves will be, and partitioned there. A node splits its triangles in two, and
// then one of the groups again, until it has NODE_WIDTH children. The heuristic may split off one triangle at a time,
// so deep nodes simply halve their groups, which bounds both the depth and the time.
#include "vm/hierarchy.h"

#include <assert.h>

#include "opcodes/dialect_c.h"
#include "opcodes/hierarchy.h"
#include "vm/float_mode.h"

enum {
    AXES = 3,
    BINS = 16,
    HEADER_WORDS = 2,
    HALVING_DEPTH = HIERARCHY_MAX_DEPTH - 7, // Seven levels of halving divide the largest mesh into leaves.
};

typedef struct Triangle {
    uint32_t row;
    uint32_t corners[3][AXES];
} Triangle;

// The fourth lane is unused. It lets the compiler treat each side as one vector.
typedef struct Box {
    float low[4];
    float high[4];
} Box;

// Consecutive triangles, and the box around them.
typedef struct Group {
    Triangle *triangles;
    uint32_t count;
    Box box;
} Group;

typedef struct Builder {
    uint32_t *words;
    uint32_t used;
} Builder;

// Boxes

static const Box EMPTY_BOX = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static inline void grow(Box *box, const Box *other) {
    for (int i = 0; i < 4; i++) {
        box->low[i] = box->low[i] < other->low[i] ? box->low[i] : other->low[i];
        box->high[i] = box->high[i] > other->high[i] ? box->high[i] : other->high[i];
    }
}

static inline Box box_of_corner(const uint32_t corner[AXES]) {
    float x = float_of(corner[0]);
    float y = float_of(corner[1]);
    float z = float_of(corner[2]);
    return (Box){{x, y, z}, {x, y, z}};
}

static inline Box box_of(const Triangle *triangle) {
    Box box = box_of_corner(triangle->corners[0]);
    Box second = box_of_corner(triangle->corners[1]);
    Box third = box_of_corner(triangle->corners[2]);
    grow(&box, &second);
    grow(&box, &third);
    return box;
}

// Doubles hold the centre and the area of any finite box.
static double center_of(const Box *box, int axis) { return ((double)box->low[axis] + box->high[axis]) / 2; }

static double half_area(const Box *box) {
    double x = (double)box->high[0] - box->low[0];
    double y = (double)box->high[1] - box->low[1];
    double z = (double)box->high[2] - box->low[2];
    return x * y + y * z + z * x;
}

static Group group_of(Triangle *triangles, uint32_t count) {
    Group group = {triangles, count, EMPTY_BOX};
    for (uint32_t i = 0; i < count; i++) {
        Box box = box_of(&triangles[i]);
        grow(&group.box, &box);
    }
    return group;
}

// Splitting

// Equal slices of the range of the triangles' centres, along each axis.
typedef struct Binning {
    double lowest[AXES];
    double scale[AXES];
} Binning;

typedef struct Bin {
    Box box;
    uint32_t count;
} Bin;

// The triangles in the bins before `bin` go to one side, and the others to the other.
typedef struct Split {
    int axis;
    int bin;
    double cost;
    Bin sides[2];
} Split;

static Binning choose_bins(const Group *group) {
    double lowest[AXES] = {INFINITY, INFINITY, INFINITY};
    double highest[AXES] = {-INFINITY, -INFINITY, -INFINITY};
    for (uint32_t i = 0; i < group->count; i++) {
        Box box = box_of(&group->triangles[i]);
        for (int axis = 0; axis < AXES; axis++) {
            double center = center_of(&box, axis);
            lowest[axis] = lowest[axis] < center ? lowest[axis] : center;
            highest[axis] = highest[axis] > center ? highest[axis] : center;
        }
    }
    Binning binning;
    for (int axis = 0; axis < AXES; axis++) {
        binning.lowest[axis] = lowest[axis];
        binning.scale[axis] = highest[axis] > lowest[axis] ? BINS * 0.999 / (highest[axis] - lowest[axis]) : 0;
    }
    return binning;
}

static int bin_of(const Binning *binning, const Box *box, int axis) {
    return (int)((center_of(box, axis) - binning->lowest[axis]) * binning->scale[axis]);
}

static Bin merge(Bin bin, const Bin *other) {
    grow(&bin.box, &other->box);
    bin.count += other->count;
    return bin;
}

// A leaf takes about as long to test whether it is full or not.
static double cost_of(const Bin *side) {
    uint32_t leaves = (side->count + HIERARCHY_MAX_LEAF - 1) / HIERARCHY_MAX_LEAF;
    return half_area(&side->box) * leaves;
}

// Replaces `best` with any cheaper split between these bins.
static void sweep(const Bin bins[BINS], int axis, Split *best) {
    Bin from[BINS]; // Each is all the bins from that one on.
    from[BINS - 1] = bins[BINS - 1];
    for (int bin = BINS - 1; bin-- > 1;) {
        from[bin] = merge(from[bin + 1], &bins[bin]);
    }
    Bin before = bins[0];
    for (int bin = 1; bin < BINS; bin++) {
        if (bins[bin].count > 0) {
            double cost = cost_of(&before) + cost_of(&from[bin]);
            if (cost < best->cost) {
                *best = (Split){axis, bin, cost, {before, from[bin]}};
            }
            before = merge(before, &bins[bin]);
        }
    }
}

// The result has `bin` 0 if all the centres are the same.
static Split find_split(const Group *group, const Binning *binning) {
    Bin bins[AXES][BINS];
    for (int axis = 0; axis < AXES; axis++) {
        for (int bin = 0; bin < BINS; bin++) {
            bins[axis][bin] = (Bin){EMPTY_BOX, 0};
        }
    }
    for (uint32_t i = 0; i < group->count; i++) {
        Box box = box_of(&group->triangles[i]);
        for (int axis = 0; axis < AXES; axis++) {
            Bin *bin = &bins[axis][bin_of(binning, &box, axis)];
            grow(&bin->box, &box);
            bin->count++;
        }
    }
    Split best = {.cost = INFINITY};
    for (int axis = 0; axis < AXES; axis++) {
        sweep(bins[axis], axis, &best);
    }
    return best;
}

// Leaves the first half in `group`, and returns the second.
static Group halve(Group *group) {
    uint32_t half = group->count / 2;
    Group second = group_of(group->triangles + half, group->count - half);
    *group = group_of(group->triangles, half);
    return second;
}

// Leaves one side of the cheapest split in `group`, and returns the other.
static Group split_by_area(Group *group) {
    Binning binning = choose_bins(group);
    Split split = find_split(group, &binning);
    if (split.bin == 0) {
        return halve(group);
    }
    Triangle *second = group->triangles;
    for (Triangle *next = second; next < group->triangles + group->count; next++) {
        Triangle triangle = *next;
        Box box = box_of(&triangle);
        *next = *second;
        *second = triangle;
        second += bin_of(&binning, &box, split.axis) < split.bin;
    }
    *group = (Group){group->triangles, split.sides[0].count, split.sides[0].box};
    assert(second == group->triangles + group->count);
    return (Group){second, split.sides[1].count, split.sides[1].box};
}

// Returns the group to split next, or NULL if all are leaves: the one with the most area, or the most triangles.
static Group *largest(Group *groups, uint32_t count, bool by_area) {
    Group *found = NULL;
    for (Group *group = groups; group < groups + count; group++) {
        if (group->count > HIERARCHY_MAX_LEAF &&
            (!found || (by_area ? half_area(&group->box) > half_area(&found->box) : group->count > found->count))) {
            found = group;
        }
    }
    return found;
}

// Nodes and leaves

// Transposes the group's triangles in place, and returns the link to them.
static uint32_t write_leaf(const Builder *builder, const Group *group) {
    assert(group->triangles && group->count <= HIERARCHY_MAX_LEAF);
    uint32_t *leaf = &group->triangles->row;
    uint32_t words[HIERARCHY_MAX_LEAF][TRIANGLE_WORDS];
    memcpy(words, leaf, group->count * sizeof *words);
    for (uint32_t word = 0; word < TRIANGLE_WORDS; word++) {
        for (uint32_t i = 0; i < group->count; i++) {
            leaf[word * group->count + i] = words[i][word];
        }
    }
    return link_to((uint32_t)(leaf - builder->words), group->count);
}

// Sorts the children by how far their centres lie along the octant's diagonal. The unused ones stay last.
static uint32_t order_children(const Group *children, uint32_t count, uint32_t octant) {
    double distances[NODE_WIDTH] = {0};
    for (uint32_t child = 0; child < count; child++) {
        for (int axis = 0; axis < AXES; axis++) {
            distances[child] += center_of(&children[child].box, axis) * (octant >> axis & 1U ? -1 : 1);
        }
    }
    uint32_t order = 0;
    for (uint32_t child = 0; child < NODE_WIDTH; child++) {
        uint32_t rank = child < count ? 0 : child;
        for (uint32_t other = 0; child < count && other < count; other++) {
            rank += other < child ? distances[other] >= distances[child] : distances[other] > distances[child];
        }
        order |= child << 4 * rank;
    }
    return order;
}

// Returns the link to the node. `depth` counts the nodes above it.
static uint32_t write_node(Builder *builder, const Group *group, uint32_t depth) {
    assert(depth < HIERARCHY_MAX_DEPTH);
    bool by_area = depth < HALVING_DEPTH;
    Group children[NODE_WIDTH] = {*group};
    uint32_t count = 1;
    for (Group *next; count < NODE_WIDTH && (next = largest(children, count, by_area)); count++) {
        children[count] = by_area ? split_by_area(next) : halve(next);
    }
    uint32_t offset = builder->used;
    uint32_t *node = builder->words + offset;
    builder->used += NODE_WORDS;
    for (uint32_t i = 0; i < NODE_WIDTH; i++) {
        const Group *child = &children[i];
        const Box *box = i < count ? &child->box : &EMPTY_BOX;
        for (uint32_t axis = 0; axis < AXES; axis++) {
            node[NODE_BOXES + 2 * axis * NODE_WIDTH + i] = bits_of(box->low[axis]);
            node[NODE_BOXES + (2 * axis + 1) * NODE_WIDTH + i] = bits_of(box->high[axis]);
        }
        node[NODE_ORDERS + i] = order_children(children, count, i);
        node[NODE_LINKS + i] = 0;
        if (i < count) {
            node[NODE_LINKS + i] =
                child->count > HIERARCHY_MAX_LEAF ? write_node(builder, child, depth + 1) : write_leaf(builder, child);
        }
    }
    return link_to(offset, 0);
}

// The whole

// Whether the corners are finite and all different.
static bool can_be_hit(const Triangle *triangle) {
    bool is_proper = true;
    for (int corner = 0; corner < 3; corner++) {
        const uint32_t *at = triangle->corners[corner];
        is_proper &= memcmp(at, triangle->corners[(corner + 1) % 3], sizeof triangle->corners[0]) != 0;
        is_proper &= isfinite(float_of(at[0])) && isfinite(float_of(at[1])) && isfinite(float_of(at[2]));
    }
    return is_proper;
}

static uint64_t first_node(uint32_t triangles) {
    uint64_t leaves_end = HEADER_WORDS + (uint64_t)triangles * TRIANGLE_WORDS;
    return (leaves_end + NODE_WORDS - 1) / NODE_WORDS * NODE_WORDS;
}

uint64_t mote_hierarchy_capacity(uint32_t triangles) {
    // A node other than the root has NODE_WIDTH children, or else only leaves, with more triangles than that.
    uint64_t nodes = 1 + triangles / (NODE_WIDTH - 1);
    return triangles == 0 ? 0 : first_node(triangles) + nodes * NODE_WORDS;
}

uint32_t mote_hierarchy_build(const uint32_t *mesh, uint32_t triangles, size_t stride, uint32_t *words) {
    assert(triangles <= MOTE_MAX_HIERARCHY_TRIANGLES);
    if (triangles == 0) {
        return 0;
    }
    MoteFloatMode mode = mote_float_mode_enter();
    Triangle *kept = (Triangle *)(words + HEADER_WORDS);
    uint32_t count = 0;
    for (uint32_t row = 0; row < triangles; row++) {
        kept[count].row = row;
        for (uint32_t slot = 0; slot < 3 * AXES; slot++) {
            kept[count].corners[slot / AXES][slot % AXES] = mesh[slot * stride + row];
        }
        count += can_be_hit(&kept[count]);
    }
    Builder builder = {words, count > 0 ? (uint32_t)first_node(count) : 0};
    if (count > 0) {
        memset(kept + count, 0, (builder.used - HEADER_WORDS) * sizeof *words - count * sizeof *kept);
        Group all = group_of(kept, count);
        words[0] = write_node(&builder, &all, 0);
        words[1] = 0;
    }
    mote_float_mode_leave(mode);
    assert(builder.used <= mote_hierarchy_capacity(triangles));
    return builder.used;
}
