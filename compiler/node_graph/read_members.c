// Reads the members of JSON objects, and reports those that are missing, invalid or unknown.
#include <assert.h>

#include "compiler/node_graph/read.h"
#include "vm/builtins.h"

SourceLocation mote_json_location(const Json *json) {
    SourceLocation location = json->location;
    for (; json && !location.node; json = json->parent) {
        location.node = json->location.node;
    }
    return location;
}

bool mote_json_is(Compiler *compiler, const Json *json, JsonKind kind) {
    static const char *const nouns[] = {"an object", "an array", "a string", "a number", "true or false", "null"};
    if (json && json->kind != kind) {
        mote_error_at(compiler, mote_json_location(json), "expected %s, but this is %s", nouns[kind],
                      json->kind == JSON_KIND_BOOL ? json->text : nouns[json->kind]);
    }
    return json && json->kind == kind;
}

// Strings

const char *mote_checked_text(Compiler *compiler, const Json *json) {
    if (!mote_json_is(compiler, json, JSON_KIND_STRING)) {
        return "";
    }
    if (json->size > MOTE_MAX_NAME) {
        mote_fatal_at(compiler, mote_json_location(json), "this is longer than the limit of %d bytes", MOTE_MAX_NAME);
    }
    for (uint32_t i = 0; i < json->size; i++) {
        if ((unsigned char)json->text[i] < ' ') {
            mote_error_at(compiler, mote_json_location(json),
                          "this holds control character %d; a backslash is written \\\\", json->text[i]);
            return "";
        }
    }
    return json->text;
}

const char *mote_checked_name(Compiler *compiler, const char *name, SourceLocation location) {
    if (strlen(name) > MOTE_MAX_NAME) {
        mote_fatal_at(compiler, location, "this name is longer than the limit of %d", MOTE_MAX_NAME);
    }
    if (!mote_is_name(name)) {
        mote_error_at(compiler, location,
                      "'%s' is not a name, which is words of ASCII letters, digits and '_', joined by dots", name);
        return "";
    }
    const char *word = mote_copy(&compiler->heap, name, strcspn(name, "."));
    if (mote_is_reserved(word)) {
        mote_error_at(compiler, location, "'%s' is a word of the language, and cannot be a name", word);
        return "";
    }
    return name;
}

// Members

MemberReader mote_open_members(Compiler *compiler, Json *object) {
    return (MemberReader){compiler, mote_json_is(compiler, object, JSON_KIND_OBJECT) ? object : NULL, {"editor"}, 1};
}

void mote_close_members(MemberReader *members) {
    for (uint32_t i = 0; members->object && i < members->object->items.count; i++) {
        Json *member = members->object->items.items[i];
        if (mote_word_index(members->known, member->key) != MOTE_NONE) {
            continue;
        }
        Suggestion suggestion = mote_begin_suggestion(members->compiler, member->key);
        member->is_ignored = true;
        for (uint32_t known = 0; known < members->known_count; known++) {
            mote_suggest(&suggestion, members->known[known]);
        }
        mote_warning_at(members->compiler, mote_json_location(member), "\"%s\" means nothing here; %s \"%s\"%s",
                        member->key, suggestion.nearest ? "did you mean" : "an editor's data belongs in",
                        suggestion.nearest ? suggestion.nearest : "editor", suggestion.nearest ? "?" : "");
    }
}

Json *mote_get_member(MemberReader *members, const char *key, Need need) {
    Json *member = mote_json_member(members->object, key);
    assert(members->known_count < MAX_MEMBERS);
    members->known[members->known_count++] = key;
    if (!member && members->object && need == NEED_REQUIRED) {
        mote_error_at(members->compiler, mote_json_location(members->object), "this needs a member \"%s\"", key);
    }
    return member;
}

List mote_get_items(MemberReader *members, const char *key, JsonKind kind, Need need) {
    const Json *member = mote_get_member(members, key, need);
    return mote_json_is(members->compiler, member, kind) ? member->items : (List){0};
}

const char *mote_get_text(MemberReader *members, const char *key, Need need) {
    return mote_checked_text(members->compiler, mote_get_member(members, key, need));
}

const char *mote_get_name(MemberReader *members, const char *key, Need need) {
    const Json *member = mote_get_member(members, key, need);
    const char *text = mote_checked_text(members->compiler, member);
    return member ? mote_checked_name(members->compiler, text, mote_json_location(member)) : "";
}

const char *mote_get_word(MemberReader *members, const char *key, Need need) {
    const char *name = mote_get_name(members, key, need);
    if (strchr(name, '.')) {
        mote_error_at(members->compiler, mote_json_location(mote_json_member(members->object, key)),
                      "this name is one word, with no dot");
    }
    return name;
}

MoteType mote_get_type(MemberReader *members, Need need) {
    const Json *member = mote_get_member(members, "type", need);
    const char *word = mote_checked_text(members->compiler, member);
    MoteType type = mote_type_named(word);
    if (member && type.width == 0) {
        mote_error_at(members->compiler, mote_json_location(member),
                      "unknown type '%s'; it can be bool, int, int2 to int4, float, float2 to float4, or float4x4",
                      word);
    }
    return type;
}
