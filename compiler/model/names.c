// The names of the namespaces, and the sets of variables that they hold.
#include "compiler/model/model.h"

static const char *const WORDS[NAMESPACE_CELL] = {"Particles",    "Emitter", "System", "Transient",
                                                  "StackContext", "User",    "Engine", "Local",
                                                  "Input",        "Output",  "Render", "Source"};

const char *mote_namespace_word(Namespace space) {
    assert(space < NAMESPACE_CELL);
    return WORDS[space];
}

Namespace mote_namespace_of(const char *name) {
    size_t size = strcspn(name, ".");
    for (uint32_t space = 0; space < NAMESPACE_CELL; space++) {
        if (WORDS[space][0] == name[0] && strncmp(WORDS[space], name, size) == 0 && WORDS[space][size] == '\0') {
            return space;
        }
    }
    return NAMESPACE_NONE;
}

bool mote_name_is_free(Compiler *compiler, const Syntax *declaration) {
    bool is_free = mote_namespace_of(declaration->name) == NAMESPACE_NONE;
    if (!is_free) {
        mote_error_at(compiler, declaration->location, "'%s' is a namespace; choose another name", declaration->name);
    }
    return is_free;
}

Variable *mote_add_variable(Model *model, VariableSet *names, const char *name, MoteType type,
                            SourceLocation location) {
    Heap *heap = &model->compiler->heap;
    Variable *variable = mote_new(heap, sizeof *variable);
    *variable = (Variable){.name = mote_copy(heap, name, strlen(name)), .type = type, .location = location};
    *mote_name_entry(heap, &names->by_name, name) = variable;
    mote_push(heap, &names->all, variable);
    return variable;
}

void mote_suggest_variables(Suggestion *suggestion, const VariableSet *names) {
    for (uint32_t i = 0; i < names->all.count; i++) {
        mote_suggest(suggestion, ((const Variable *)names->all.items[i])->name);
    }
}

uint32_t mote_find_word(const char *const *words, Suggestion *suggestion) {
    uint32_t index = mote_word_index(words, suggestion->name);
    for (uint32_t i = 0; index == MOTE_NONE && words[i]; i++) {
        mote_suggest(suggestion, words[i]);
    }
    return index;
}
