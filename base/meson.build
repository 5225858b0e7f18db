base_sources = files('arena.c', 'error.c', 'intern.c', 'log.c', 'text.c')
