/* Cube roots by Newton's method. */
kernel void newton(global const float *restrict values, global float *restrict roots,
                   float tolerance) {
    size_t i = get_global_id(0);
    float a = values[i], x = a;
    for (int k = 0; k < 100; k++) {
        float step = (x * x * x - a) / (3 * x * x);
        x -= step;
        if (fabs(step) < tolerance * x)
            break;
    }
    roots[i] = x;
}
