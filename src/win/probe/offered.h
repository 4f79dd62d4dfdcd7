/* Asks a real device what it offers. */
#pragma once

#include "layout/feature.h"
#include "win/hook/d3d12_api.h"

/* Leaves the memory alone. */
void features_ask(struct features *features, ID3D12Device *device);
