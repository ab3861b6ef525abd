/* An image under a square filter, with clamped borders. */
kernel void convolution(global const float *restrict image, global const float *restrict weights,
                        global float *restrict out, int width, int rows, int columns) {
    int x = get_global_id(0), y = get_global_id(1), radius = width / 2;
    float sum = 0;
    for (int i = 0; i < width; i++) {
        int row = clamp(y + i - radius, 0, rows - 1);
        for (int j = 0; j < width; j++) {
            int column = clamp(x + j - radius, 0, columns - 1);
            sum += weights[i * width + j] * image[row * columns + column];
        }
    }
    out[y * columns + x] = sum;
}
