/* An image enlarged by bilinear interpolation. */
kernel void resize(global const float *restrict image, global float *restrict out, int rows,
                   int columns, int height, int width) {
    int i = get_global_id(1), j = get_global_id(0);
    float y = i * ((rows - 1.0f) / (height - 1)), x = j * ((columns - 1.0f) / (width - 1));
    int top = (int)y, left = (int)x, right = min(left + 1, columns - 1);
    global const float *above = image + top * columns;
    global const float *below = image + min(top + 1, rows - 1) * columns;
    float dy = y - top, dx = x - left;
    float upper = above[left] * (1 - dx) + above[right] * dx;
    float lower = below[left] * (1 - dx) + below[right] * dx;
    out[i * width + j] = upper * (1 - dy) + lower * dy;
}
