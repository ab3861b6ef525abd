have_jit = true
