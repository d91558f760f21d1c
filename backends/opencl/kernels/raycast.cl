// What a stage's kernel needs to cast rays.

// Replaces the end of the segment in `result` with the operator's result. Returns false if the instance has faulted.
LANE_FN bool cast_ray(Meter *meter, global const uint *hierarchies, uint start, uint size, float x, float y, float z,
                      Point *result) {
    Raycast cast;
    cast.segment.from.at[0] = x;
    cast.segment.from.at[1] = y;
    cast.segment.from.at[2] = z;
    cast.segment.to = *result;
    raycast_begin(&cast, hierarchies + start, size);
    while (cast.link != 0) {
        uint work = raycast_step(&cast);
        if (meter->limits_work && !meter_work(meter, work)) {
            return false;
        }
    }
    *result = raycast_result(&cast);
    return true;
}
