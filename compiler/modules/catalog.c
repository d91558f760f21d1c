// Describes the stock modules by scanning their source. It relies on how that source is formatted: a file opens with a
// comment whose first line is its title, each module has a comment above it, and each output is declared on a line of
// its own.
#include <string.h>

#include "compiler/modules/stock.h"
#include "mote/compiler.h"
#include "vm/error.h"
#include "vm/memory.h"

enum { MAX_PINS = 16 };

// The functions below split a copy of the file into strings in place.

// Ends the string at the first `delimiter`, and returns the text after that. Returns NULL if there is no delimiter.
static char *split_at(char *text, const char *delimiter) {
    char *found = strstr(text, delimiter);
    if (found) {
        *found = '\0';
    }
    return found ? found + strlen(delimiter) : NULL;
}

static char *skip_space(char *text) { return text + strspn(text, " \n"); }

// Returns the comment that `*text` begins with, without its slashes, or NULL. Advances `*text` to the line after it.
static char *read_comment(char **text) {
    char *comment = *text;
    char *end = comment;
    while (strncmp(*text, "//", 2) == 0) {
        *text += (*text)[2] == ' ' ? 3 : 2;
        size_t size = strcspn(*text, "\n") + 1;
        memmove(end, *text, size);
        end += size;
        *text += size;
    }
    if (end == comment) {
        return NULL;
    }
    end[-1] = '\0';
    return comment;
}

// inputs = input ("," input)*
// input = type name (" = " value)?
static uint32_t read_inputs(char *text, MoteModulePin *pins) {
    uint32_t count = 0;
    while (*text && count < MAX_PINS) {
        char *end = text;
        for (int depth = 0; *end && (*end != ',' || depth > 0); end++) {
            depth += (*end == '(') - (*end == ')');
        }
        char *next = *end ? end + 1 : end;
        *end = '\0';
        const char *value = split_at(text, " = ");
        char *space = strrchr(text, ' ');
        *space = '\0';
        pins[count++] = (MoteModulePin){.type = skip_space(text), .name = space + 1, .value = value, .description = ""};
        text = next;
    }
    return count;
}

// output = type " Output." name " = " value ";" ("// " description)?
static uint32_t read_outputs(char *body, MoteModulePin *pins) {
    uint32_t count = 0;
    while (body && count < MAX_PINS) {
        char *type = skip_space(body);
        body = split_at(type, "\n");
        char *rest = split_at(type, " ");
        if (rest && !strchr(type, ':') && strncmp(rest, "Output.", strlen("Output.")) == 0) {
            const char *description = split_at(rest, "// ");
            split_at(rest, " ");
            pins[count++] = (MoteModulePin){type, split_at(rest, "."), NULL, description ? description : ""};
        }
    }
    return count;
}

static void list_file(char *text, MoteModuleVisitor *visit, void *context) {
    MoteModulePin inputs[MAX_PINS];
    MoteModulePin outputs[MAX_PINS];
    char *group = read_comment(&text);
    MoteModule module = {
        .group = group, .group_description = split_at(group, "\n\n"), .inputs = inputs, .outputs = outputs};
    while (text) {
        module.description = read_comment(&text);
        if (strncmp(text, "module ", strlen("module ")) != 0 || !mote_module_is_public(text + strlen("module "))) {
            text = split_at(text, "\n");
            continue;
        }
        char *head = text + strlen("module ");
        text = split_at(head, "\n}\n");
        module.output_count = read_outputs(split_at(head, ") {"), outputs);
        module.input_count = read_inputs(split_at(head, "("), inputs);
        module.name = head;
        visit(context, &module);
    }
}

bool mote_list_modules(const MoteAllocator *allocator, MoteModuleVisitor *visit, void *context, MoteError *error) {
    MoteAllocator memory = mote_allocator_or_default(allocator);
    for (const StockFile *file = mote_stock_files(); file->name; file++) {
        char *text = mote_allocate(&memory, file->size + 1, 1);
        if (!text) {
            return mote_fail_memory(error);
        }
        // A checkout on Windows may have added carriage returns.
        for (size_t from = 0, to = 0; from < file->size; from++) {
            text[to] = (char)file->text[from];
            to += file->text[from] != '\r';
        }
        list_file(text, visit, context);
        mote_release(&memory, text);
    }
    return true;
}
