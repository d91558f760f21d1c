// Copies rows, and adds scatter sums to their cells.

// The second dimension of the launch divides the columns among its layers.
kernel void copy_rows(global const Segment *segments, uint segment_count, global uint *to, ulong to_offset,
                      ulong to_stride, global const uint *from, ulong from_offset, ulong from_stride, uint columns,
                      uint mode) {
    Strip strip = strip_of(segments, segment_count);
    size_t to_row = strip.first + (mode == COPY_TO_SCRATCH ? scratch_row(strip.segment) : strip.segment.start);
    size_t from_row = strip.first + (mode == COPY_FROM_SCRATCH ? scratch_row(strip.segment) : strip.segment.from);
    for (size_t column = get_global_id(1); strip.count != 0 && column < columns; column += get_global_size(1)) {
        uint16 values = 0;
        if (strip.segment.from != SEGMENT_FROM_ZERO) {
            values = load_strip(from + from_offset + column * from_stride + from_row, strip.count);
        }
        store_strip(to + to_offset + column * to_stride + to_row, strip.count, values);
    }
}

kernel void resolve_sums(global const Segment *segments, uint segment_count, global uint *cells, ulong cells_offset,
                         global uint *sums, ulong sums_offset, ulong sums_stride, uint is_float) {
    Strip strip = strip_of(segments, segment_count);
    size_t row = (size_t)strip.segment.start + strip.first;
    global uint *cell = cells + cells_offset + row;
    global uint *low = sums + sums_offset + row;
    global uint *high = low + sums_stride;
    for (uint i = 0; i < strip.count; i++) {
        cell[i] = scatter_resolve(cell[i], low[i], high[i], is_float != 0);
        low[i] = 0;
        high[i] = 0;
    }
}
