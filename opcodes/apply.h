// How a pure operator of each signature is called on words. The result `r` and the sources `a` and `b` are arrays of
// Li. A signature's name is its result and then its sources, where F is a float, F3 a float3, I an int and B a bool.
#ifndef MOTE_OPCODES_APPLY_H
#define MOTE_OPCODES_APPLY_H

#define APPLY_F_F(op, r, a, b) (r)[0] = lane_bits(op(lane_from_bits((a)[0])))
#define APPLY_F_FF(op, r, a, b) (r)[0] = lane_bits(op(lane_from_bits((a)[0]), lane_from_bits((b)[0])))
#define APPLY_F_I(op, r, a, b) (r)[0] = lane_bits(op((a)[0]))
#define APPLY_F_II(op, r, a, b) (r)[0] = lane_bits(op((a)[0], (b)[0]))
#define APPLY_I_F(op, r, a, b) (r)[0] = op(lane_from_bits((a)[0]))
#define APPLY_I_I(op, r, a, b) (r)[0] = op((a)[0])
#define APPLY_I_II(op, r, a, b) (r)[0] = op((a)[0], (b)[0])
#define APPLY_B_FF(op, r, a, b) (r)[0] = op(lane_from_bits((a)[0]), lane_from_bits((b)[0]))
#define APPLY_B_B APPLY_I_I
#define APPLY_B_BB APPLY_I_II
#define APPLY_B_II APPLY_I_II
#define APPLY_F_F3(op, r, a, b) (r)[0] = lane_bits(op(lane_point(a)))
#define APPLY_F3_F3(op, r, a, b) lane_point_bits(r, op(lane_point(a)))

LANE_FN Lf3 lane_point(const Li *words) {
    Lf3 point = {lane_from_bits(words[0]), lane_from_bits(words[1]), lane_from_bits(words[2])};
    return point;
}

LANE_FN void lane_point_bits(Li *words, Lf3 point) {
    words[0] = lane_bits(point.x);
    words[1] = lane_bits(point.y);
    words[2] = lane_bits(point.z);
}

#endif
