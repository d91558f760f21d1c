// The limits of the language and of the file format. They count work, never time.
#ifndef MOTE_VM_LIMITS_H
#define MOTE_VM_LIMITS_H

enum {
    MOTE_MAX_NESTING = 256,          // The nesting of brackets, blocks, calls or imports in source.
    MOTE_MAX_DEPTH = 1024,           // The nesting of `if` and `loop` in a program, after inlining.
    MOTE_MAX_INSTRUCTIONS = 1 << 20, // Instructions in one stage.
    MOTE_MAX_LOCALS = 1 << 22,       // Locals in one program, and uniforms in one stage.
    MOTE_MAX_ROWS = 1 << 26,         // A capacity, or the cells of a grid or asset.
    // Loop passes of one element in one run of a stage, over all its loops. One more is a fault.
    MOTE_MAX_LOOP_PASSES = 1 << 20,
    MOTE_MAX_ITERATIONS = 1 << 16,   // Iterations of one stage in one step, multiplied by any `repeat`.
    MOTE_MAX_SLOTS = 1 << 16,        // Slots in one layout.
    MOTE_MAX_DECLARATIONS = 1 << 12, // Tables, curves or stages in one effect, and event sites in one stage.
    MOTE_MAX_NAME = 4096,            // Bytes in a name.
};

#endif
