cache_sources = files('cache.c', 'files.c', 'folder.c', 'key.c', 'shelf.c')
