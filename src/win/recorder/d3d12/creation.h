/* Times the creation of pipelines, heaps and resources. */
#pragma once

void creation_install(void *device);
