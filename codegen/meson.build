codegen_sources = files('builder.c', 'ir.c', 'print.c', 'validate.c')
