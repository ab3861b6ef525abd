# The text form, the binary form, and the builder.
sources += files('assembler.c', 'constant.c', 'disassembler.c', 'instruction.c', 'lexer.c',
  'load.c', 'names.c', 'parser.c', 'renumber.c', 'source.c')
sources += files('decoder.c', 'encoder.c')
sources += files('builder.c', 'builder_body.c', 'flow.c', 'flow_keep.c', 'flow_loops.c',
  'flow_order.c', 'flow_write.c')
