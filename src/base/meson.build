# What runs inside a game links only the first part.
base_sources = files('alloc.c', 'arena.c', 'array.c', 'buffer.c', 'error.c', 'ini.c', 'intern.c', 'json.c', 'map.c',
                     'table.c', 'text.c', 'utf.c', 'variables.c')
tool_base_sources = files('decompress.c', 'note.c', 'png.c', 'progress.c', 'string_list.c')
