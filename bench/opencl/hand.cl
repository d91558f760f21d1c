// examples/attractor.mote and examples/fountain.mote, as one would write them for OpenCL by hand. They round as Mote
// does, and the fountain keeps its particles in order. Column c of particle i is at c * stride + i.
#pragma OPENCL FP_CONTRACT OFF

// This replaces float3, which keeps a CPU driver from vectorising across work-items.
typedef struct Point {
    float x, y, z;
} Point;

static Point aizawa(Point p) {
    float zb = p.z - 0.7F;
    float xx = p.x * p.x;
    return (Point){zb * p.x - 3.5F * p.y, 3.5F * p.x + zb * p.y,
                   0.6F + 0.95F * p.z - p.z * p.z * p.z * 0.33333334F - (xx + p.y * p.y) * (1 + 0.25F * p.z) +
                       0.1F * p.z * xx * p.x};
}

static Point along(Point p, Point v, float h) { return (Point){p.x + v.x * h, p.y + v.y * h, p.z + v.z * h}; }

kernel void attract(global float *restrict columns, uint stride, uint count, float h) {
    size_t i = get_global_id(0);
    if (i < count) {
        global float *x = columns, *y = x + stride, *z = y + stride;
        Point p = {x[i], y[i], z[i]};
        Point a = aizawa(p);
        Point b = aizawa(along(p, a, h / 2));
        Point c = aizawa(along(p, b, h / 2));
        Point d = aizawa(along(p, c, h));
        x[i] = p.x + (a.x + (b.x + c.x) * 2 + d.x) * (h / 6);
        y[i] = p.y + (a.y + (b.y + c.y) * 2 + d.y) * (h / 6);
        z[i] = p.z + (a.z + (b.z + c.z) * 2 + d.z) * (h / 6);
    }
}

enum { X, Y, Z, VX, VY, VZ, AGE, LIFETIME, ALPHA, WIDTH, ID, COLUMNS };
enum { STRIP = 16 };

#define AT(column) (columns + (size_t)(column)*stride)[i]

static float random_range(uint key, float low, float high) {
    key = (key ^ (key >> 16)) * 0x21f0aaadU;
    key = (key ^ (key >> 15)) * 0x735a2d97U;
    return low + (high - low) * ((float)(key >> 8) * 0x1p-24F);
}

kernel void give_birth(global float *restrict columns, uint stride, uint count, uint first, uint first_id) {
    size_t i = first + get_global_id(0);
    if (i < count) {
        uint id = first_id + (uint)get_global_id(0);
        AT(X) = AT(Y) = AT(Z) = AT(AGE) = AT(ALPHA) = AT(WIDTH) = 0;
        AT(VX) = random_range(4 * id, -1, 1);
        AT(VY) = random_range(4 * id + 1, 4, 6);
        AT(VZ) = random_range(4 * id + 2, -1, 1);
        AT(LIFETIME) = random_range(4 * id + 3, 1, 3);
        AT(ID) = as_float(id);
    }
}

// The kernels below do stream compaction, with a work-item for each strip of 16 particles. The survivors are marked
// first, so that each particle can be moved to its new row while it is updated.

#define LOAD(column) vload16(strip, columns + (size_t)(column)*stride)
#define STORE(column, values) store_marked(to + (size_t)(column)*stride + offsets[strip], marks[strip], values)

kernel void mark_survivors(global const float *restrict columns, uint stride, uint count, float h,
                           global uint *restrict marks) {
    size_t strip = get_global_id(0);
    const uint16 lanes = (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    uint16 bits = as_uint16((LOAD(AGE) + h < LOAD(LIFETIME)) & ((uint)strip * STRIP + lanes < count)) & (uint16)1
                                                                                                            << lanes;
    uint8 eight = bits.lo | bits.hi;
    uint4 four = eight.lo | eight.hi;
    marks[strip] = four.x | four.y | four.z | four.w;
}

// Computes each strip's first row by an exclusive prefix sum, and stores the total after the last. One work-item does
// it all.
kernel void prefix_sum(global const uint *restrict marks, uint strip_count, global uint *restrict offsets) {
    uint total = 0;
    for (uint strip = 0; strip < strip_count; strip++) {
        offsets[strip] = total;
        total += popcount(marks[strip]);
    }
    offsets[strip_count] = total;
}

static void store_marked(global float *to, uint marks, float16 values) {
    if (marks == 0xffff) {
        vstore16(values, 0, to);
        return;
    }
    float lanes[STRIP];
    vstore16(values, 0, lanes);
    for (; marks != 0; marks &= marks - 1) {
        *to++ = lanes[popcount(~marks & (marks - 1))];
    }
}

kernel void fall(global const float *restrict columns, uint stride, float h, global const uint *restrict marks,
                 global const uint *restrict offsets, global float *restrict to) {
    size_t strip = get_global_id(0);
    float drag = 1 - 0.3F * h;
    float16 vx = LOAD(VX) * drag, vy = (LOAD(VY) - 9.81F * h) * drag, vz = LOAD(VZ) * drag;
    float16 age = LOAD(AGE) + h, t = age / LOAD(LIFETIME);
    STORE(X, LOAD(X) + vx * h);
    STORE(Y, LOAD(Y) + vy * h);
    STORE(Z, LOAD(Z) + vz * h);
    STORE(VX, vx);
    STORE(VY, vy);
    STORE(VZ, vz);
    STORE(AGE, age);
    STORE(LIFETIME, LOAD(LIFETIME));
    STORE(ALPHA, 1 - t);
    STORE(WIDTH, 0.1F - 0.08F * t);
    STORE(ID, LOAD(ID));
}
