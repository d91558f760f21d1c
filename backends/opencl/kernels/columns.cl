// Copies rows, and adds scatter sums to their cells.

// The second dimension of the launch divides the columns among its layers. A copy from a scratch buffer back to the
// rows that it was filled from has any segments. All others have the first row to read as their `position`.
kernel void copy_rows(COMMAND_PARAMETERS, global uint *to, global const uint *from) {
    const CopyArguments copy = *ARGUMENTS(CopyArguments);
    const Tile tile = OWN_TILE;
    const Segment segment = *tile.segment;
    bool writes_zeros = copy.mode != COPY_FROM_SCRATCH && segment.position == SEGMENT_FROM_ZERO;
    size_t to_row = copy.to.offset + (copy.mode == COPY_TO_SCRATCH ? segment.first_item : segment.start);
    size_t from_row = copy.from.offset + (copy.mode == COPY_FROM_SCRATCH ? segment.first_item : segment.position);
    for (size_t column = get_group_id(1); column < copy.columns; column += get_num_groups(1)) {
        global uint *restrict target = to + to_row + column * copy.to.stride;
        if (writes_zeros) {
            FOR_OWN_ROWS(index, tile) { target[index] = 0; }
        } else {
            global const uint *restrict source = from + from_row + column * copy.from.stride;
            FOR_OWN_ROWS(index, tile) { target[index] = source[index]; }
        }
    }
}

kernel void resolve_sums(COMMAND_PARAMETERS, global uint *cell_buffer, global uint *sum_buffer) {
    const SumArguments arguments = *ARGUMENTS(SumArguments);
    const Tile tile = OWN_TILE;
    global uint *cells = cell_buffer + arguments.cells.offset + tile.segment->start;
    global uint *low = sum_buffer + arguments.sums.offset + tile.segment->start;
    global uint *high = low + arguments.sums.stride;
    FOR_OWN_ROWS(index, tile) {
        cells[index] = scatter_resolve(cells[index], low[index], high[index], arguments.is_float != 0);
        low[index] = 0;
        high[index] = 0;
    }
}
