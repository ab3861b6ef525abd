/* A stand-in for CLBlast that refuses every call: its floats for want of room, and its doubles as a
 * device without them does. It reads no argument, so it declares none. */
#define REFUSE(name, status)  \
    int CLBlast##name(void);  \
    int CLBlast##name(void) { \
        return status;        \
    }
#define REFUSE_BOTH(routine) REFUSE(S##routine, -5) REFUSE(D##routine, -2044)

REFUSE_BOTH(gemm)
REFUSE_BOTH(gemv)
REFUSE_BOTH(axpy)
REFUSE_BOTH(scal)
REFUSE_BOTH(copy)
REFUSE_BOTH(dot)
