/* Appends the fields of a protocol buffer. */
#pragma once

#include "base/buffer.h"

/* Any of the types int32, int64, uint32, uint64, bool and enum. */
void protobuf_number(struct buffer *out, uint32_t field, uint64_t value);
void protobuf_fixed64(struct buffer *out, uint32_t field, uint64_t value);
void protobuf_double(struct buffer *out, uint32_t field, double value);

/* What is appended between these two is the field's value: a message or a string. They nest. */
size_t protobuf_open(struct buffer *out, uint32_t field);
void protobuf_close(struct buffer *out, size_t opened);
