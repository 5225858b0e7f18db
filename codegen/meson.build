codegen_sources = files('builder.c', 'ir.c')
