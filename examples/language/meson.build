# A small language.
