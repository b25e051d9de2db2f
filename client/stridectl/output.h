/* stridectl/output.h: what the commands print with. */
#pragma once

#include <json-c/json.h>
#include <protobuf-c/protobuf-c.h>
#include <time.h>

/* An object with the message's fields, under their names. */
json_object *output_message(const ProtobufCMessage *message);
json_object *output_messages(ProtobufCMessage *const *messages, size_t count);
/* Prints it on one line, and frees it. */
void output_json(json_object *object);

/* Replaces what a terminal would act on, and returns the text. */
char *output_plain(char *text);

struct time_text {
    char text[32];
};
/* Local time, to the minute. */
struct time_text output_time(int64_t seconds);
