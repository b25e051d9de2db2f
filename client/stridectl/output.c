/* stridectl/output.c: what the commands print with. */
#include "stridectl/output.h"

#include <stdio.h>

json_object *output_messages(ProtobufCMessage *const *messages, size_t count)
{
    json_object *array = json_object_new_array();
    for (size_t i = 0; i < count; i++)
        json_object_array_add(array, output_message(messages[i]));
    return array;
}

/* For the kinds of field that admin.proto's states have. */
static json_object *field_value(const char *message, const ProtobufCFieldDescriptor *field)
{
    const void *value = message + field->offset;
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        return output_messages(*(ProtobufCMessage * *const *)value,
                               *(const size_t *)(message + field->quantifier_offset));
    case PROTOBUF_C_TYPE_STRING:
        return json_object_new_string(*(char *const *)value);
    case PROTOBUF_C_TYPE_BOOL:
        return json_object_new_boolean(*(const protobuf_c_boolean *)value);
    case PROTOBUF_C_TYPE_UINT32:
        return json_object_new_uint64(*(const uint32_t *)value);
    default:
        return json_object_new_uint64(*(const uint64_t *)value);
    }
}

json_object *output_message(const ProtobufCMessage *message)
{
    json_object *object = json_object_new_object();
    for (unsigned i = 0; i < message->descriptor->n_fields; i++)
        json_object_object_add(object, message->descriptor->fields[i].name,
                               field_value((const char *)message, &message->descriptor->fields[i]));
    return object;
}

void output_json(json_object *object)
{
    puts(json_object_to_json_string_ext(object,
                                        JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(object);
}

char *output_plain(char *text)
{
    for (char *c = text; *c; c++)
        if (*c < ' ' || *c > '~')
            *c = '?';
    return text;
}

struct time_text output_time(int64_t seconds)
{
    struct time_text out = {"?"};
    struct tm parts;
    if (localtime_r(&(time_t){seconds}, &parts))
        (void)strftime(out.text, sizeof out.text, "%Y-%m-%d %H:%M", &parts);
    return out;
}
