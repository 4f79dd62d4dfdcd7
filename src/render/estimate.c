#include "render/estimate.h"

void estimate_write_json(struct json *json, const char *key, const char *interval_key, struct estimate estimate,
                         double unit)
{
    json_number(json, key, estimate.value * unit);
    json_open_array(json, interval_key);
    json_number(json, NULL, estimate.low * unit);
    json_number(json, NULL, estimate.high * unit);
    json_close_array(json);
}
