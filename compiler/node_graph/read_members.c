// Taking the members of an object, and saying what is wrong with them.
#include <assert.h>

#include "compiler/node_graph/read.h"
#include "vm/limits.h"
#include "vm/words.h"

void mote_read_error(GraphReader *reader, SourceLocation location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = mote_format_list(reader->heap, format, arguments);
    va_end(arguments);
    mote_error_at(reader->compiler, location, "%s", message);
    reader->error_count++;
}

void mote_read_unknown(GraphReader *reader, SourceLocation location, const char *what, const Suggestion *suggestion) {
    if (suggestion->nearest) {
        mote_read_error(reader, location, "unknown %s '%s'; did you mean '%s'?", what, suggestion->name,
                        suggestion->nearest);
    } else {
        mote_read_error(reader, location, "unknown %s '%s'", what, suggestion->name);
    }
}

SourceLocation mote_json_location(const Json *json) {
    SourceLocation location = json->location;
    for (; json && !location.node; json = json->parent) {
        location.node = json->location.node;
    }
    return location;
}

bool mote_json_is(GraphReader *reader, const Json *json, JsonKind kind) {
    static const char *const nouns[] = {"an object", "an array", "a string", "a number", "true or false", "null"};
    if (json && json->kind != kind) {
        mote_read_error(reader, mote_json_location(json), "expected %s, but this is %s", nouns[kind],
                        json->kind == JSON_KIND_BOOL ? json->text : nouns[json->kind]);
    }
    return json && json->kind == kind;
}

// Strings

const char *mote_checked_text(GraphReader *reader, const Json *json) {
    if (!mote_json_is(reader, json, JSON_KIND_STRING)) {
        return "";
    }
    if (json->size > MOTE_MAX_NAME) {
        mote_fatal_at(reader->compiler, mote_json_location(json), "this is longer than the limit of %d bytes",
                      MOTE_MAX_NAME);
    }
    for (uint32_t i = 0; i < json->size; i++) {
        if ((unsigned char)json->text[i] < ' ') {
            mote_read_error(reader, mote_json_location(json),
                            "this holds control character %d; a backslash is written \\\\", json->text[i]);
            return "";
        }
    }
    return json->text;
}

const char *mote_checked_name(GraphReader *reader, const char *name, SourceLocation location) {
    if (strlen(name) > MOTE_MAX_NAME) {
        mote_fatal_at(reader->compiler, location, "this name is longer than the limit of %d", MOTE_MAX_NAME);
    }
    if (!mote_is_name(name)) {
        mote_read_error(reader, location,
                        "'%s' is not a name, which is words of ASCII letters, digits and '_', joined by dots", name);
        return "";
    }
    const char *word = mote_copy(reader->heap, name, strcspn(name, "."));
    if (mote_is_reserved(word)) {
        mote_read_error(reader, location, "'%s' is a word of the language, and cannot be a name", word);
        return "";
    }
    return name;
}

// Members

Members mote_open_members(GraphReader *reader, Json *object) {
    return (Members){reader, mote_json_is(reader, object, JSON_KIND_OBJECT) ? object : NULL, {"editor"}, 1};
}

void mote_close_members(Members *members) {
    for (uint32_t i = 0; members->object && i < members->object->items.count; i++) {
        Json *member = members->object->items.items[i];
        uint32_t known = 0;
        while (known < members->known_count && !mote_streq(members->known[known], member->key)) {
            known++;
        }
        if (known < members->known_count) {
            continue;
        }
        Suggestion suggestion = {.name = member->key};
        member->is_ignored = true;
        for (known = 0; known < members->known_count; known++) {
            mote_suggest(&suggestion, members->known[known]);
        }
        mote_warning_at(members->reader->compiler, mote_json_location(member), "\"%s\" means nothing here; %s \"%s\"%s",
                        member->key, suggestion.nearest ? "did you mean" : "an editor's data belongs in",
                        suggestion.nearest ? suggestion.nearest : "editor", suggestion.nearest ? "?" : "");
    }
}

Json *mote_get_member(Members *members, const char *key, Need need) {
    Json *member = mote_json_member(members->object, key);
    assert(members->known_count < MAX_MEMBERS);
    members->known[members->known_count++] = key;
    if (!member && members->object && need == NEED_REQUIRED) {
        mote_read_error(members->reader, mote_json_location(members->object), "this needs a member \"%s\"", key);
    }
    return member;
}

List mote_get_items(Members *members, const char *key, JsonKind kind, Need need) {
    const Json *member = mote_get_member(members, key, need);
    return mote_json_is(members->reader, member, kind) ? member->items : (List){0};
}

const char *mote_get_text(Members *members, const char *key, Need need) {
    return mote_checked_text(members->reader, mote_get_member(members, key, need));
}

const char *mote_get_name(Members *members, const char *key, Need need) {
    const Json *member = mote_get_member(members, key, need);
    const char *text = mote_checked_text(members->reader, member);
    return member ? mote_checked_name(members->reader, text, mote_json_location(member)) : "";
}

const char *mote_get_word(Members *members, const char *key, Need need) {
    const char *name = mote_get_name(members, key, need);
    if (strchr(name, '.')) {
        mote_read_error(members->reader, mote_json_location(mote_json_member(members->object, key)),
                        "this name is one word, with no dot");
    }
    return name;
}

MoteType mote_get_type(Members *members, Need need) {
    const Json *member = mote_get_member(members, "type", need);
    const char *word = mote_checked_text(members->reader, member);
    MoteType type = mote_type_named(word);
    if (member && type.width == 0) {
        mote_read_error(members->reader, mote_json_location(member),
                        "unknown type '%s'; it can be bool, int, int2 to int4, float, float2 to float4, or float4x4",
                        word);
    }
    return type;
}
