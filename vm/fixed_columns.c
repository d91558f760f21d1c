// Lists the fixed columns of each kind of asset, with their defaults.
#include "vm/fixed_columns.h"

#include <math.h>
#include <string.h>

#include "opcodes/dialect_c.h"
#include "vm/effect.h"
#include "vm/mesh.h"

enum { ROW_WIDTH = 4 };

static const MoteVariable JOINTS[] = {
    {"X", {MOTE_FLOAT, ROW_WIDTH}, MOTE_JOINT_MATRIX},
    {"Y", {MOTE_FLOAT, ROW_WIDTH}, MOTE_JOINT_MATRIX + ROW_WIDTH},
    {"Z", {MOTE_FLOAT, ROW_WIDTH}, MOTE_JOINT_MATRIX + 2 * ROW_WIDTH},
    {"Previous.X", {MOTE_FLOAT, ROW_WIDTH}, MOTE_JOINT_PREVIOUS},
    {"Previous.Y", {MOTE_FLOAT, ROW_WIDTH}, MOTE_JOINT_PREVIOUS + ROW_WIDTH},
    {"Previous.Z", {MOTE_FLOAT, ROW_WIDTH}, MOTE_JOINT_PREVIOUS + 2 * ROW_WIDTH},
    {"IsPosed", {MOTE_BOOL, 1}, MOTE_JOINT_IS_POSED},
};

static const MoteVariable COLLIDERS[] = {
    {"Position", {MOTE_FLOAT, 3}, MOTE_COLLIDER_POSITION},
    {"Rotation", {MOTE_FLOAT, 4}, MOTE_COLLIDER_ROTATION},
    {"Size", {MOTE_FLOAT, 3}, MOTE_COLLIDER_SIZE},
    {"Previous.Position", {MOTE_FLOAT, 3}, MOTE_COLLIDER_PREVIOUS + MOTE_COLLIDER_POSITION},
    {"Previous.Rotation", {MOTE_FLOAT, 4}, MOTE_COLLIDER_PREVIOUS + MOTE_COLLIDER_ROTATION},
    {"Previous.Size", {MOTE_FLOAT, 3}, MOTE_COLLIDER_PREVIOUS + MOTE_COLLIDER_SIZE},
    {"Shape", {MOTE_INT, 1}, MOTE_COLLIDER_SHAPE},
    {"ID", {MOTE_INT, 1}, MOTE_COLLIDER_ID},
};

static const MoteVariable SKELETON[] = {
    {"Position", {MOTE_FLOAT, 3}, MOTE_SKELETON_POSITION},
    {"Parent", {MOTE_INT, 1}, MOTE_SKELETON_PARENT},
    {"Reach", {MOTE_FLOAT, 1}, MOTE_SKELETON_REACH},
};

static const MoteVariable HIERARCHY[] = {{"Word", {MOTE_INT, 1}, 0}};

static MoteLayout layout_of(const MoteVariable *variables, uint32_t count) {
    return (MoteLayout){variables, count, variables[count - 1].slot + variables[count - 1].type.width, NULL};
}

MoteLayout mote_fixed_columns(MoteTableKind kind) {
    switch (kind) {
    case MOTE_TABLE_MESH: return layout_of(mote_mesh_columns(), MOTE_MESH_COLUMN_COUNT);
    case MOTE_TABLE_COLLIDERS: return layout_of(COLLIDERS, sizeof COLLIDERS / sizeof *COLLIDERS);
    case MOTE_TABLE_JOINTS: return layout_of(JOINTS, sizeof JOINTS / sizeof *JOINTS);
    case MOTE_TABLE_SKELETON: return layout_of(SKELETON, sizeof SKELETON / sizeof *SKELETON);
    case MOTE_TABLE_HIERARCHY: return layout_of(HIERARCHY, sizeof HIERARCHY / sizeof *HIERARCHY);
    default: return (MoteLayout){0};
    }
}

bool mote_has_fixed_columns(const MoteTable *table) {
    MoteLayout fixed = mote_fixed_columns(table->kind);
    const MoteLayout *layout = &table->layout;
    uint32_t required = table->kind == MOTE_TABLE_MESH ? MOTE_MESH_TRIANGLE_COLUMNS : fixed.variable_count;
    bool matches = layout->variable_count >= required && layout->variable_count <= fixed.variable_count;
    for (uint32_t i = 0; matches && i < layout->variable_count; i++) {
        matches = strcmp(layout->variables[i].name, fixed.variables[i].name) == 0 &&
                  mote_type_equal(layout->variables[i].type, fixed.variables[i].type);
    }
    return matches;
}

uint32_t mote_moving_slots(MoteTableKind kind) {
    return kind == MOTE_TABLE_JOINTS ? MOTE_JOINT_PREVIOUS : kind == MOTE_TABLE_COLLIDERS ? MOTE_COLLIDER_PREVIOUS : 0;
}

static uint32_t one_if(bool condition) { return bits_of(condition ? 1.0F : 0.0F); }

// Vertices are white, a joint is the identity, and a collider is a ball of 1 metre across.
uint32_t mote_default_word(MoteTableKind kind, uint32_t slot) {
    uint32_t moving = mote_moving_slots(kind);
    uint32_t present = slot >= moving && slot < 2 * moving ? slot - moving : slot;
    switch (kind) {
    case MOTE_TABLE_MESH:
        return one_if(slot >= mote_mesh_slot(MOTE_MESH_COLOR) && slot < mote_mesh_slot(MOTE_MESH_MOTION));
    case MOTE_TABLE_JOINTS: return one_if(present < moving && present % (ROW_WIDTH + 1) == 0);
    case MOTE_TABLE_COLLIDERS: return one_if(present < moving && present >= MOTE_COLLIDER_SIZE - 1);
    case MOTE_TABLE_SKELETON: return slot == MOTE_SKELETON_PARENT ? UINT32_MAX : 0;
    default: return 0;
    }
}

void mote_fill_defaults(MoteTableKind kind, uint32_t first, uint32_t end, uint32_t *data, uint32_t rows,
                        size_t stride) {
    for (uint32_t slot = first; slot < end; slot++) {
        uint32_t word = mote_default_word(kind, slot);
        for (uint32_t row = 0; row < rows; row++) {
            data[slot * stride + row] = word;
        }
    }
}

void mote_skeleton_complete(uint32_t *data, uint32_t rows, size_t stride) {
    double reach = 0;
    for (uint32_t row = 0; row < rows; row++) {
        uint32_t *parent = &data[MOTE_SKELETON_PARENT * stride + row];
        *parent = *parent < rows ? *parent : UINT32_MAX;
        double square = 0;
        for (uint32_t axis = 0; *parent < rows && axis < 3; axis++) {
            const uint32_t *column = data + (MOTE_SKELETON_POSITION + axis) * stride;
            double distance = (double)float_of(column[row]) - float_of(column[*parent]);
            square += distance * distance;
        }
        reach += isfinite(square) ? sqrt(square) : 0;
        data[MOTE_SKELETON_REACH * stride + row] = bits_of((float)reach);
    }
}
