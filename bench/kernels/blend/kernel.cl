/* Two images mixed by a third. */
kernel void blend(global const uchar *restrict front, global const uchar *restrict back,
                  global const uchar *restrict alpha, global uchar *restrict out, int rows,
                  int columns) {
    size_t i = get_global_id(1) * columns + get_global_id(0);
    ushort sum = front[i] * alpha[i] + back[i] * (255 - alpha[i]) + 127;
    out[i] = sum / 255;
}
