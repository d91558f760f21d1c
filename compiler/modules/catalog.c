// Describing the stock modules from their own source. It relies on how that is laid out: a file opens with a comment
// whose first line is its title, a module has a comment above it, and an output is declared on a line of its own.
#include <string.h>

#include "compiler/modules/stock.h"
#include "mote/compiler.h"
#include "vm/error.h"
#include "vm/memory.h"

enum { MAX_PINS = 16 };

// These work on a copy of the file, and cut it into strings where it lies.

// Ends the string at the first `mark`, and returns what follows that. With no mark, NULL.
static char *cut(char *text, const char *mark) {
    char *found = strstr(text, mark);
    if (found) {
        *found = '\0';
    }
    return found ? found + strlen(mark) : NULL;
}

static char *skip_space(char *text) { return text + strspn(text, " \n"); }

// Takes the marks off the comment that `*text` begins with, and moves on to the line after it.
static char *take_comment(char **text) {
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
        const char *value = cut(text, " = ");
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
        body = cut(type, "\n");
        char *rest = cut(type, " ");
        if (rest && strncmp(rest, "Output.", strlen("Output.")) == 0) {
            const char *description = cut(rest, "// ");
            cut(rest, " ");
            pins[count++] = (MoteModulePin){type, cut(rest, "."), NULL, description ? description : ""};
        }
    }
    return count;
}

static void list_file(char *text, MoteModuleVisitor *visit, void *context) {
    MoteModulePin inputs[MAX_PINS];
    MoteModulePin outputs[MAX_PINS];
    char *group = take_comment(&text);
    MoteModule module = {.group = group, .group_description = cut(group, "\n\n"), .inputs = inputs, .outputs = outputs};
    while (text) {
        module.description = take_comment(&text);
        if (strncmp(text, "module ", strlen("module ")) != 0 || !mote_module_is_public(text + strlen("module "))) {
            text = cut(text, "\n");
            continue;
        }
        char *head = text + strlen("module ");
        text = cut(head, "\n}\n");
        module.output_count = read_outputs(cut(head, ") {"), outputs);
        module.input_count = read_inputs(cut(head, "("), inputs);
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
