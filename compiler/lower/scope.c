// Lexical scopes. One hash map holds the innermost binding of each name. A binding remembers the one that it shadows,
// and closing its scope restores that one. The memory of a closed scope's bindings is reused, so that inlining a
// million calls needs no more of it than inlining one.
#include "compiler/lower/lower.h"

void mote_set_origin(Lowering *lowering, SourceLocation location) {
    IrGraph *ir = lowering->ir;
    MoteSourceLine origin = {location.file->name, lowering->use->path, location.line};
    const MoteSourceLine *last = ir->origin;
    if (!last || last->line != origin.line || last->file != origin.file || last->module != origin.module) {
        ir->origin = mote_copy(lowering->heap, &origin, sizeof origin);
    }
    ir->location = location;
}

// SSA variables

SsaVariable *mote_init_vector(SsaVariable *ssa, const Region *scope, Value value) {
    for (uint32_t i = 0; i < value.type.width; i++) {
        ssa[i] = mote_new_ssa(scope, value.parts[i]);
    }
    return ssa;
}

SsaVariable *mote_new_vector(Lowering *lowering, const Region *scope, Value value) {
    return mote_init_vector(mote_new_array(lowering->heap, value.type.width, sizeof(SsaVariable)), scope, value);
}

Value mote_read_vector(Lowering *lowering, SsaVariable *ssa, MoteType type) {
    Value value = {.type = type};
    for (uint32_t i = 0; i < type.width; i++) {
        value.parts[i] = mote_read_ssa(lowering->ir, &ssa[i]);
    }
    return value;
}

void mote_write_vector(Lowering *lowering, SsaVariable *ssa, Value value) {
    for (uint32_t i = 0; i < value.type.width; i++) {
        mote_write_ssa(lowering->ir, &ssa[i], value.parts[i]);
    }
}

// Scopes

Scope mote_open_scope(Lowering *lowering) {
    Scope outer = lowering->innermost;
    lowering->innermost = (Scope){lowering->scope.count, lowering->ir->region};
    return outer;
}

void mote_close_scope(Lowering *lowering, Scope outer) {
    assert(outer.first <= lowering->innermost.first && lowering->innermost.first <= lowering->scope.count);
    while (lowering->scope.count > lowering->innermost.first) {
        const Binding *binding = lowering->scope.items[--lowering->scope.count];
        *mote_name_entry(lowering->heap, &lowering->bindings, binding->name) = binding->shadowed;
    }
    lowering->innermost = outer;
}

// Appends a binding with capacity for `width` SSA variables to the open scopes.
static Binding *push_binding(Lowering *lowering, uint32_t width) {
    if (lowering->scope.count < lowering->allocated_bindings) {
        lowering->scope.count++;
    } else {
        mote_push(lowering->heap, &lowering->scope, mote_new(lowering->heap, sizeof(Binding)));
        lowering->allocated_bindings++;
    }
    Binding *binding = lowering->scope.items[lowering->scope.count - 1];
    if (binding->ssa_capacity < width) {
        binding->ssa = mote_new_array(lowering->heap, width, sizeof *binding->ssa);
        binding->ssa_capacity = width;
    }
    return binding;
}

Binding *mote_bind(Lowering *lowering, const Syntax *declaration, Value value) {
    Binding *shadowed = mote_find_name(&lowering->bindings, declaration->name);
    if (shadowed && shadowed->number >= lowering->innermost.first) {
        mote_error_at(lowering->compiler, declaration->location, "'%s' is already declared here", declaration->name);
    }
    mote_name_is_free(lowering->compiler, declaration);
    Binding *binding = push_binding(lowering, declaration->type.width);
    *binding = (Binding){.name = declaration->name,
                         .frame = lowering->frame,
                         .shadowed = shadowed,
                         .number = lowering->scope.count - 1,
                         .type = declaration->type,
                         .ssa_capacity = binding->ssa_capacity,
                         .ssa = binding->ssa};
    *mote_name_entry(lowering->heap, &lowering->bindings, binding->name) = binding;

    // The statements after a jump lie in guard branches, which close before the block does. The SSA variables must
    // outlast those, so they belong to the block's region.
    mote_init_vector(binding->ssa, lowering->innermost.region, mote_zero(lowering->ir, binding->type));
    mote_write_vector(lowering, binding->ssa, value);
    return binding;
}

// Names

const Globals *mote_globals(const Lowering *lowering) {
    return lowering->frame->is_stock ? &lowering->model->stock : &lowering->model->own;
}

Lookup mote_lookup(Lowering *lowering, const char *name) {
    size_t size = strcspn(name, ".");
    Lookup lookup = {mote_map_find(&lowering->bindings, name, size), NULL, name + size + (name[size] == '.')};
    if (!lookup.binding || lookup.binding->frame != lowering->frame) {
        return (Lookup){NULL, mote_map_find(&mote_globals(lowering)->symbols, name, size), lookup.rest};
    }
    return lookup.binding->resource ? (Lookup){NULL, lookup.binding->resource, lookup.rest} : lookup;
}

void mote_suggest_in_scope(const Lowering *lowering, Suggestion *suggestion) {
    for (uint32_t i = lowering->scope.count; i-- > 0;) {
        const Binding *binding = lowering->scope.items[i];
        if (binding->frame == lowering->frame && mote_starts_word(binding->name[0])) {
            mote_suggest(suggestion, binding->name);
        }
    }
    List symbols = mote_globals(lowering)->all;
    for (uint32_t i = 0; i < symbols.count; i++) {
        mote_suggest(suggestion, ((const Symbol *)symbols.items[i])->syntax->name);
    }
}
