#define TEN(x) x x x x x x x x x x
#define TENFOLD(name, callee) int name(int x) { TEN(x = callee(x);) return x; }

int f0(int x) { return x * x + 1; }
TENFOLD(f1, f0) TENFOLD(f2, f1) TENFOLD(f3, f2) TENFOLD(f4, f3) TENFOLD(f5, f4)
TENFOLD(f6, f5) TENFOLD(f7, f6) TENFOLD(f8, f7) TENFOLD(f9, f8)

#define EIGHT(x) x, x, x, x, x, x, x, x

kernel void k(global int *a) {
#if defined(INLINING)
    *a = f9(*a);
#elif defined(VALUES)
    printf(TEN("%d %d %d %d "), EIGHT(*a), EIGHT(*a), EIGHT(*a), EIGHT(*a), EIGHT(*a));
#elif defined(FORMAT)
    printf(TEN(TEN(TEN("{a}"))));
#endif
}
