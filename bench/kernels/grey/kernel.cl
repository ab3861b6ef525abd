/* The brightness of each pixel of an interleaved RGB image. */
kernel void grey(global const uchar *restrict image, global uchar *restrict out, int rows,
                 int columns) {
    size_t i = get_global_id(1) * columns + get_global_id(0);
    float red = image[3 * i], green = image[3 * i + 1], blue = image[3 * i + 2];
    out[i] = (uchar)(0.299f * red + 0.587f * green + 0.114f * blue + 0.5f);
}
