// Computes the derived values of a tile.
//
// Each group of results has its own loop over pack_derive, in which the rules are constants. The compiler then keeps
// the values in registers, and loads only the inputs that the group uses.
#ifndef MOTE_BACKENDS_CPU_KERNELS_PACK_DERIVE_H
#define MOTE_BACKENDS_CPU_KERNELS_PACK_DERIVE_H

#include "backends/cpu/kernels/pack_tile.h"

#define UNROLL_VALUES _Pragma("GCC unroll 99")

TEMPLATE void load_values(const PackTile *tile, Lf *values, size_t lane, size_t first, size_t end) {
    UNROLL_VALUES
    for (size_t i = first; i < end; i++) {
        values[i] = lane_from_bits(lane_load(tile_value(tile, i) + lane));
    }
}

TEMPLATE void store_values(const PackTile *tile, const Lf *values, size_t lane, size_t first, size_t count) {
    UNROLL_VALUES
    for (size_t i = first; i < first + count; i++) {
        lane_store(tile_result(tile, i) + lane, lane_bits(values[i]));
    }
}

// Axes

TEMPLATE void derive_plain_axes(const PackTile *restrict tile, PackRules rules, uint32_t kind, uint32_t facing) {
    rules.kind = kind;
    rules.facing = facing;
    rules.follows = 0;
    for (size_t lane = 0; lane < tile->count; lane += LANE_COUNT) {
        Lf values[PACK_VALUES];
        load_values(tile, values, lane, 0, PACK_INPUTS);
        pack_derive_axes(&rules, values);
        store_values(tile, values, lane, PACK_AXES, 9);
    }
}

// This is the usual case: sprites, meshes or ribbons, to which no owner matters.
__attribute__((flatten, noinline)) static void derive_axes(const PackTile *restrict tile) {
    const PackRules *rules = tile->job.rules;
    if (rules->kind == PACK_MESHES) {
        derive_plain_axes(tile, *rules, PACK_MESHES, 0);
    } else if (rules->kind == PACK_RIBBONS) {
        derive_plain_axes(tile, *rules, PACK_RIBBONS, 0);
    } else if (rules->facing == PACK_FACE_CAMERA) {
        derive_plain_axes(tile, *rules, PACK_SPRITES, PACK_FACE_CAMERA);
    } else if (rules->facing == PACK_FACE_VELOCITY) {
        derive_plain_axes(tile, *rules, PACK_SPRITES, PACK_FACE_VELOCITY);
    } else {
        derive_plain_axes(tile, *rules, PACK_SPRITES, PACK_FACE_AXIS);
    }
}

__attribute__((flatten, noinline)) static void derive_any_axes(const PackTile *restrict tile) {
    PackRules rules = *tile->job.rules;
    rules.needs &= PACK_NEED_AXES | PACK_NEED_TANGENT | PACK_NEED_FIT | PACK_NEED_STRETCHED_AXIS | PACK_NEED_DECAL;
    Lf values[PACK_VALUES] = {0};
    for (size_t lane = 0; rules.needs != 0 && lane < tile->count; lane += LANE_COUNT) {
        load_values(tile, values, lane, 0, PACK_INPUTS);
        pack_derive(&rules, values);
        store_values(tile, values, lane, PACK_AXES, PACK_FLIPBOOK_FRAME - PACK_AXES);
        if (rules.needs & PACK_NEED_DECAL) {
            store_values(tile, values, lane, PACK_WORLD_TO_DECAL, PACK_DECAL_RECT - PACK_WORLD_TO_DECAL);
        }
    }
}

// Flipbooks and vertices

__attribute__((flatten, noinline)) static void derive_flipbook(const PackTile *restrict tile) {
    const PackRules rules = *tile->job.rules;
    for (size_t lane = 0; lane < tile->count; lane += LANE_COUNT) {
        Lf values[PACK_VALUES];
        load_values(tile, values, lane, 0, PACK_INPUTS);
        pack_derive_flipbook(&rules, values);
        store_values(tile, values, lane, PACK_FLIPBOOK_FRAME, PACK_VERTEX_NORMAL - PACK_FLIPBOOK_FRAME);
        if (rules.needs & PACK_NEED_RECTS) {
            pack_derive_rects(&rules, values);
            store_values(tile, values, lane, PACK_DECAL_RECT, PACK_DECAL_END - PACK_DECAL_RECT);
        }
    }
}

TEMPLATE void derive_corners(const PackTile *restrict tile, PackRules rules, uint32_t kind, uint32_t corners) {
    rules.kind = kind;
    rules.corners = corners;
    for (size_t lane = 0; (rules.needs & PACK_NEED_VERTEX) && lane < tile->count; lane += LANE_COUNT) {
        Lf values[PACK_VALUES];
        load_values(tile, values, lane, 0, PACK_AXES + 9);
        pack_derive_vertices(&rules, values);
        store_values(tile, values, lane, PACK_VERTEX_NORMAL, 3);
        for (size_t corner = 0; corner < corners; corner++) {
            store_values(tile, values, lane, PACK_VERTEX_POSITION + corner * PACK_CORNER_VALUES, 3);
        }
    }
    for (size_t lane = 0; (rules.needs & PACK_NEED_UV) && lane < tile->count; lane += LANE_COUNT) {
        Lf values[PACK_VALUES];
        load_values(tile, values, lane, PACK_U, PACK_OWNER);
        load_values(tile, values, lane, PACK_FLIPBOOK_FRAME, PACK_FLIPBOOK_BLEND);
        pack_derive_uvs(&rules, values);
        for (size_t corner = 0; corner < corners; corner++) {
            store_values(tile, values, lane, PACK_VERTEX_UV + corner * PACK_CORNER_VALUES, 2);
            if (rules.needs & PACK_NEED_FLIPBOOK) {
                store_values(tile, values, lane, PACK_VERTEX_FRAME_UV + corner * PACK_CORNER_VALUES, 4);
            }
        }
    }
}

__attribute__((flatten, noinline)) static void derive_vertices(const PackTile *restrict tile) {
    const PackRules *rules = tile->job.rules;
    if (rules->kind == PACK_SPRITES) {
        derive_corners(tile, *rules, PACK_SPRITES, 4);
    } else if (rules->kind == PACK_RIBBONS) {
        derive_corners(tile, *rules, PACK_RIBBONS, 2);
    } else {
        derive_corners(tile, *rules, PACK_MESHES, 1);
    }
}

static void derive_values(PackTile *tile) {
    const PackRules *rules = tile->job.rules;
    for (uint32_t i = 0; i < rules->input_count; i++) {
        tile->inputs[tile->job.parts[i].offset] = tile->task.columns[i];
    }
    if (rules->follows != 0 || pack_is_volume(rules)) {
        derive_any_axes(tile);
    } else if (rules->needs & PACK_NEED_AXES) {
        derive_axes(tile);
    }
    if (rules->needs & PACK_NEED_FLIPBOOK) {
        derive_flipbook(tile);
    }
    if (rules->needs & (PACK_NEED_VERTEX | PACK_NEED_UV)) {
        derive_vertices(tile);
    }
}

#endif
