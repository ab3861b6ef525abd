/* For each pixel, the steps that z = z^2 + c takes to pass |z| = 2. */
kernel void mandelbrot(global int *restrict steps, float left, float top, float pixel, int limit,
                       int height, int width) {
    int column = get_global_id(0), row = get_global_id(1);
    float cx = left + column * pixel, cy = top + row * pixel, x = 0, y = 0;
    int count = 0;
    for (; count < limit && x * x + y * y <= 4; count++) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    steps[row * width + column] = count;
}
