// The namespaces: what a dotted name refers to, and where it may be declared, read and written.
//
// A variable's name may itself have dots, so `Particles.A.B.x` is resolved by longest match, and the remaining words
// are swizzles. A variable gets its SSA variables when a stage first uses it.
#include "compiler/lower/lower.h"

// A name split into its namespace and its key in that namespace.
typedef struct QualifiedName {
    Namespace space;
    const char *name;    // The key, which includes the path of the module use where that applies.
    const char *written; // What the source has after the namespace.
    VariableSet *names;  // The namespace's variables. It is NULL, after an error, if this stage has none.
} QualifiedName;

// Qualified names

// Returns the namespace that StackContext stands for in this stage.
static Namespace stack_context(const Lowering *lowering) {
    if (lowering->stage->table) {
        return mote_over_particles(lowering) ? NAMESPACE_PARTICLES : NAMESPACE_CELL;
    }
    return lowering->stage->emitter ? NAMESPACE_EMITTER : NAMESPACE_SYSTEM;
}

// Returns the variables of a namespace. If the stage has no such namespace, it returns NULL and `only` says which
// stages do.
static VariableSet *names_of(Lowering *lowering, Namespace space, const char **only) {
    Stage *stage = lowering->stage;
    switch (space) {
    case NAMESPACE_PARTICLES:
        *only = "in particle stages and render";
        return mote_over_particles(lowering) ? &stage->table->columns : NULL;
    case NAMESPACE_EMITTER: *only = "inside an emitter"; return stage->emitter ? &stage->emitter->values : NULL;
    case NAMESPACE_RENDER:
        *only = "in render";
        return mote_stage_kind(lowering) == MOTE_STAGE_RENDER ? &stage->streams : NULL;
    case NAMESPACE_SOURCE:
        *only = "in particle_spawn";
        return mote_stage_kind(lowering) == MOTE_STAGE_PARTICLE_SPAWN ? &stage->emitter->declared_source : NULL;
    case NAMESPACE_SYSTEM: return &lowering->model->system;
    case NAMESPACE_USER: return &lowering->model->user;
    case NAMESPACE_TRANSIENT: return &stage->transients;
    case NAMESPACE_LOCAL: return &stage->locals;
    case NAMESPACE_OUTPUT: return &stage->outputs;
    case NAMESPACE_CELL: return &stage->table->columns;
    default: *only = "to be read"; return NULL;
    }
}

// Splits a dotted name. A first word that is not a namespace must be the name of the stage's grid.
static QualifiedName qualify_name(Lowering *lowering, const Syntax *syntax) {
    Namespace space = mote_namespace_of(syntax->name);
    const char *dot = strchr(syntax->name, '.');
    int word_size = dot ? (int)(dot - syntax->name) : (int)strlen(syntax->name);
    if (!dot || lowering->frame->is_pure) {
        mote_error_at(lowering->compiler, syntax->location,
                      dot ? "a function or a constant sees only its arguments, constants and assets, and not '%.*s'"
                          : "'%.*s' is a namespace; a dot and a name must follow it",
                      word_size, syntax->name);
        return (QualifiedName){.space = space};
    }
    QualifiedName path = {space == NAMESPACE_NONE ? NAMESPACE_CELL : space, dot + 1, dot + 1, NULL};
    const char *use_path = lowering->use->path;
    const char *own = space <= NAMESPACE_STACK_CONTEXT && *use_path ? mote_strip_prefix(path.name, "Module") : NULL;
    if (own || space == NAMESPACE_OUTPUT) {
        path.name = mote_join(lowering->heap, use_path, own ? own : path.name);
    } else if (space == NAMESPACE_LOCAL && *use_path) {
        path.name = mote_format(lowering->heap, "%s/%s", use_path, path.name);
    }
    path.space = space == NAMESPACE_STACK_CONTEXT ? stack_context(lowering) : path.space;
    const char *only = NULL;
    path.names = names_of(lowering, path.space, &only);
    if (!path.names) {
        mote_error_at(lowering->compiler, syntax->location, "'%.*s' is only there %s", word_size, syntax->name, only);
    }
    return path;
}

// Finding

// Attributes, Source and Render have names that no statement declares, so each has its own search.
static Variable *find_exact(Lowering *lowering, const VariableSet *names, const char *name) {
    if (!names->emitter) {
        Variable *variable = mote_find_variable(names, name);
        bool is_visible = !variable && names == &lowering->stage->streams && mote_streq(name, MOTE_VISIBLE);
        return is_visible ? lowering->stage->visible : variable;
    }
    return names == &names->emitter->declared_source ? mote_find_source(lowering, names->emitter, name)
                                                     : mote_find_attribute(lowering, names->emitter, name);
}

Variable *mote_find_longest(Lowering *lowering, const VariableSet *names, const char *name, const char **rest) {
    Variable *variable = find_exact(lowering, names, name);
    *rest = "";
    char *part = variable ? NULL : mote_copy(lowering->heap, name, strlen(name));
    for (char *dot = NULL; !variable && (dot = strrchr(part, '.')) != NULL;) {
        *dot = '\0';
        *rest = name + (dot - part) + 1;
        variable = find_exact(lowering, names, part);
    }
    return variable;
}

const char *mote_without_swizzles(Lowering *lowering, const char *name) {
    char *part = mote_copy(lowering->heap, name, strlen(name));
    for (char *dot = NULL; (dot = strrchr(part, '.')) != NULL && mote_is_swizzle(dot + 1, ROW_WIDTH);) {
        *dot = '\0';
    }
    return part;
}

static void report_unknown(Lowering *lowering, const QualifiedName *path, const Syntax *syntax) {
    SourceLocation location = syntax->location;
    // The caret goes after the namespace, if the source spells the name out here.
    size_t word_size = (size_t)(path->written - syntax->name);
    if (strncmp(location.file->text + location.offset, syntax->name, word_size) == 0) {
        location.offset += (uint32_t)word_size;
    }
    if (path->space == NAMESPACE_PARTICLES) {
        mote_report_unknown_attribute(lowering, lowering->stage->emitter, path->name, location);
        return;
    }
    // Only the names under the same module use are candidates.
    bool is_relative = path->space == NAMESPACE_LOCAL || path->space == NAMESPACE_OUTPUT;
    size_t prefix = is_relative ? strlen(path->name) - strlen(path->written) : 0;
    Suggestion suggestion =
        mote_begin_suggestion(lowering->compiler, mote_without_swizzles(lowering, path->name + prefix));
    for (uint32_t i = 0; i < path->names->all.count; i++) {
        const char *known = ((const Variable *)path->names->all.items[i])->name;
        if (strncmp(known, path->name, prefix) == 0 && !strchr(known + prefix, '/')) {
            mote_suggest(&suggestion, known + prefix);
        }
    }
    if (path->space == NAMESPACE_SOURCE) {
        mote_suggest_source(lowering, &suggestion);
    }
    const char *what = path->space == NAMESPACE_CELL
                           ? "channel"
                           : mote_format(lowering->heap, "%s name", mote_namespace_word(path->space));
    mote_unknown_name(lowering->compiler, location, what, &suggestion);
}

// Stores the built-in Render.Visible. Assembly can only name a stream that is stored, so there a read counts too.
static void use_visible(Lowering *lowering, const Syntax *name, const char *rest, bool writing) {
    Variable *visible = lowering->stage->visible;
    if (lowering->model->effect->version == MOTE_FIRST_VERSION) {
        mote_error_at(lowering->compiler, name->location, "'Render.%s' needs 'version 2;' in this file", visible->name);
    } else if ((writing || lowering->in_assembly) && (!*rest || mote_is_swizzle(rest, 1)) && !visible->is_stored) {
        visible->is_stored = lowering->model->declared_more = true;
    }
}

NameRef mote_resolve_name(Lowering *lowering, const Syntax *name, bool writing) {
    QualifiedName path = qualify_name(lowering, name);
    NameRef reference = {path.space, NULL, ""};
    if (!path.names) {
        return reference;
    }
    reference.variable = mote_find_longest(lowering, path.names, path.name, &reference.rest);
    if (!reference.variable && path.space == NAMESPACE_TRANSIENT && !lowering->in_assembly) {
        reference.variable = mote_find_longest(lowering, &lowering->model->transients, path.name, &reference.rest);
        if (reference.variable && !writing && reference.variable->generation != lowering->generation) {
            mote_warning_at(lowering->compiler, name->location,
                            "'Transient.%s' is declared in another stage, and starts at zero again in this one",
                            reference.variable->name);
        }
    }
    if (!reference.variable) {
        report_unknown(lowering, &path, name);
    } else if (reference.variable == lowering->stage->visible) {
        use_visible(lowering, name, reference.rest, writing);
    } else if (path.space == NAMESPACE_RENDER && lowering->in_assembly && !reference.variable->is_stored) {
        mote_error_at(lowering->compiler, name->location,
                      "this kind of render has no stream '%s' unless it is declared", reference.variable->name);
        reference.variable = NULL;
    }
    return reference;
}

NameRef mote_resolve_channel(Lowering *lowering, const Syntax *name, const char *channel) {
    Syntax own = {.kind = SYNTAX_NAME, .location = name->location};
    own.name = mote_join(lowering->heap, lowering->stage->table->record->name, channel);
    return mote_resolve_name(lowering, &own, false);
}

// Declaring

// Whether the name may be declared as a new variable. `known` is what it refers to so far, or NULL.
static bool can_declare(Lowering *lowering, const QualifiedName *path, const Syntax *declaration,
                        const Variable *known) {
    const char *refusal = NULL;
    const char *unhidden = mote_strip_prefix(path->name, "Builtin");
    bool is_reserved = mote_strip_prefix(path->name, "Initial") || mote_strip_prefix(path->name, "Previous") ||
                       (unhidden && mote_builtin_attribute(unhidden));
    bool hides_builtin = known && known->builtin && path->space == NAMESPACE_PARTICLES;
    if (known && !hides_builtin) {
        mote_error_at(lowering->compiler, declaration->location, "'%s' is %s, as declared at %s:%u", declaration->name,
                      mote_type_name(known->type), known->location.file->path, known->location.line);
        return false;
    }
    if (path->space == NAMESPACE_PARTICLES && is_reserved) {
        refusal = "it takes its type from an attribute, which must be declared itself";
    } else if (path->space == NAMESPACE_USER) {
        refusal = "a parameter is declared at the top level, with 'user'";
    } else if (path->space == NAMESPACE_CELL && !mote_table_declares_columns(lowering->stage->table->record)) {
        refusal = "a target has just one channel, Color";
    } else if (path->space == NAMESPACE_OUTPUT && !lowering->frame->routine) {
        refusal = "only a module has outputs";
    }
    if (refusal) {
        mote_error_at(lowering->compiler, declaration->location, "cannot declare '%s': %s", declaration->name, refusal);
    }
    return !refusal;
}

static Variable *add_declared(Lowering *lowering, const QualifiedName *path, const Syntax *declaration) {
    Model *model = lowering->model;
    Variable *variable = mote_add_variable(model, path->names, path->name, declaration->type, declaration->location);
    model->declared_more = true;
    variable->is_stored = path->space == NAMESPACE_RENDER;
    if (path->space == NAMESPACE_PARTICLES) {
        mote_push(&model->compiler->heap, &lowering->stage->emitter->attributes, variable);
    } else if (path->space == NAMESPACE_RENDER && mote_streq(path->name, MOTE_VISIBLE)) {
        lowering->stage->visible->is_stored = false; // A line above may have taken the name for the built-in stream.
    } else if (path->space == NAMESPACE_OUTPUT) {
        variable->owner = mote_copy(&model->compiler->heap, lowering->use->path, strlen(lowering->use->path));
    } else if (path->space == NAMESPACE_TRANSIENT && !mote_find_variable(&model->transients, path->name)) {
        mote_add_variable(model, &model->transients, path->name, declaration->type, declaration->location);
    }
    return variable;
}

static Variable *find_declared(Lowering *lowering, const QualifiedName *path, const char *name) {
    return path->space == NAMESPACE_PARTICLES ? mote_find_attribute(lowering, lowering->stage->emitter, name)
                                              : mote_find_variable(path->names, name);
}

// Reports a declaration such as `float Particles.Position.x`.
static bool is_a_component(Lowering *lowering, const QualifiedName *path, const Syntax *declaration) {
    const char *dot = strrchr(path->name, '.');
    const Variable *whole =
        dot ? find_declared(lowering, path, mote_copy(lowering->heap, path->name, (size_t)(dot - path->name))) : NULL;
    if (whole && mote_is_swizzle(dot + 1, whole->type.width)) {
        mote_error_at(lowering->compiler, declaration->location, "'%s' is a component; leave out the type to assign it",
                      declaration->name);
        return true;
    }
    return false;
}

NameRef mote_declare(Lowering *lowering, const Syntax *declaration) {
    const Table *table = lowering->stage->table;
    bool is_channel = mote_over_grid(lowering) && mote_strip_prefix(declaration->name, table->record->name);
    if (mote_namespace_of(declaration->name) == NAMESPACE_NONE && !is_channel) {
        mote_report_unknown_name(lowering, declaration);
        mote_error_at(lowering->compiler, declaration->location, "a name with a dot must begin with a namespace");
        return (NameRef){NAMESPACE_NONE, NULL, ""};
    }
    QualifiedName path = qualify_name(lowering, declaration);
    NameRef reference = {path.space, NULL, ""};
    if (!path.names || is_a_component(lowering, &path, declaration)) {
        return reference;
    }
    Variable *known = find_declared(lowering, &path, path.name);
    bool is_new = !known || !mote_type_equal(known->type, declaration->type);
    if (is_new && !can_declare(lowering, &path, declaration, known)) {
        return reference;
    }
    reference.variable = is_new ? add_declared(lowering, &path, declaration) : known;
    if (path.space == NAMESPACE_PARTICLES) {
        mote_use_attribute(lowering, lowering->stage->emitter, reference.variable, false);
    } else if (path.space == NAMESPACE_SOURCE) {
        reference.variable = mote_find_source(lowering, lowering->stage->emitter, path.name);
    } else if (path.space == NAMESPACE_RENDER && !reference.variable->is_stored) {
        reference.variable->is_stored = lowering->model->declared_more = true;
    }
    return reference;
}

// Reading and writing

void mote_init_variable(Lowering *lowering, Variable *variable, Value value) {
    variable->ssa = mote_new_vector(lowering, &lowering->ir->body, value);
    variable->generation = lowering->generation;
}

// Returns the SSA variables of anything but an attribute. On first use they hold its slots, or zero if it has none.
static SsaVariable *ssa_of(Lowering *lowering, NameRef reference) {
    assert(reference.space < NAMESPACE_NONE && reference.space != NAMESPACE_PARTICLES);
    static const MoteSpace spaces[NAMESPACE_NONE] = {
        [NAMESPACE_EMITTER] = MOTE_SPACE_EMITTER, [NAMESPACE_SYSTEM] = MOTE_SPACE_SYSTEM,
        [NAMESPACE_USER] = MOTE_SPACE_USER,       [NAMESPACE_SOURCE] = MOTE_SPACE_SOURCE,
        [NAMESPACE_CELL] = MOTE_SPACE_ELEMENT,
    };
    Variable *variable = reference.variable;
    if (variable->generation != lowering->generation) {
        bool is_output = reference.space == NAMESPACE_RENDER && lowering->in_assembly;
        MoteSpace space = is_output ? MOTE_SPACE_OUTPUT : spaces[reference.space];
        Value value = space == MOTE_SPACE_NONE
                          ? mote_zero(lowering->ir, variable->type)
                          : mote_inputs(lowering->ir, variable->type, mote_operand(space, variable->slot));
        const Region *scope = reference.space == NAMESPACE_LOCAL ? lowering->use->region : &lowering->ir->body;
        variable->ssa = mote_new_vector(lowering, scope, value);
        variable->generation = lowering->generation;
    }
    return variable->ssa;
}

static bool is_own_output(const Lowering *lowering, NameRef reference) {
    return reference.space == NAMESPACE_OUTPUT && mote_streq(reference.variable->owner, lowering->use->path);
}

Value mote_read_reference(Lowering *lowering, NameRef reference, SourceLocation location) {
    Variable *variable = reference.variable;
    if (!variable) {
        return MOTE_NO_VALUE;
    }
    if (is_own_output(lowering, reference)) {
        return mote_report_invalid(lowering->compiler, location,
                                   "a module cannot read its own output; keep the value in a variable");
    }
    if (variable->original && mote_stage_kind(lowering) == MOTE_STAGE_PARTICLE_SPAWN && !lowering->in_assembly) {
        return mote_report_invalid(lowering->compiler, location,
                                   "Initial and Previous values cannot be read in particle_spawn");
    }
    Value value = reference.space == NAMESPACE_PARTICLES
                      ? mote_read_attribute(lowering, variable)
                      : mote_read_vector(lowering, ssa_of(lowering, reference), variable->type);
    return mote_swizzle(lowering->ir, value, reference.rest, location);
}

// Returns why an attribute cannot be written here, or NULL. Assembly and the stock modules may also write Age and
// the count of teleports, and assembly the copies.
static const char *attribute_refusal(const Lowering *lowering, const Variable *attribute) {
    MoteAttributeId first_fixed =
        lowering->in_assembly || lowering->frame->is_stock ? MOTE_ATTRIBUTE_ID : MOTE_ATTRIBUTE_AGE;
    if (mote_stage_kind(lowering) == MOTE_STAGE_RENDER) {
        return "render changes no state, and writes only Render values";
    }
    if ((attribute->builtin && attribute->builtin->id >= first_fixed) ||
        (attribute->original && !lowering->in_assembly)) {
        return "it is read-only";
    }
    return NULL;
}

// Returns why a variable cannot be written here, or NULL.
static const char *write_refusal(const Lowering *lowering, NameRef reference) {
    switch (reference.space) {
    case NAMESPACE_PARTICLES: return attribute_refusal(lowering, reference.variable);
    case NAMESPACE_SYSTEM: return lowering->stage->emitter ? "only system_spawn and system_update can" : NULL;
    case NAMESPACE_EMITTER: return lowering->stage->table ? "only emitter_spawn and emitter_update can" : NULL;
    case NAMESPACE_USER: return "only the host sets a User parameter";
    case NAMESPACE_SOURCE: return "Source is read-only";
    case NAMESPACE_OUTPUT: return is_own_output(lowering, reference) ? NULL : "only its own module can";
    default: return NULL;
    }
}

SsaVariable *mote_writable_ssa(Lowering *lowering, NameRef reference, SourceLocation location) {
    if (!reference.variable) {
        return NULL;
    }
    const char *refusal = write_refusal(lowering, reference);
    if (refusal) {
        mote_error_at(lowering->compiler, location, "cannot write '%s' here: %s", reference.variable->name, refusal);
        return NULL;
    }
    if (reference.space != NAMESPACE_PARTICLES) {
        return ssa_of(lowering, reference);
    }
    mote_use_attribute(lowering, lowering->stage->emitter, reference.variable, true);
    return mote_attribute_ssa(lowering, reference.variable);
}
