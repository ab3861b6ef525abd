sources += files('assembler.c', 'constant.c', 'decoder.c', 'disassembler.c', 'encoder.c',
  'instruction.c', 'lexer.c', 'load.c', 'names.c', 'parser.c', 'source.c')
