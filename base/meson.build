base_sources = files('arena.c', 'error.c', 'intern.c', 'text.c')
