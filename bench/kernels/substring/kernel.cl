/* Where a pattern first occurs in each row of text, or -1. */
kernel void substring(global const uchar *restrict text, global const uchar *restrict pattern,
                      global int *restrict out, int columns, int length) {
    global const uchar *row = text + get_global_id(0) * columns;
    int found = -1;
    for (int start = 0; start + length <= columns; start++) {
        int k = 0;
        while (k < length && row[start + k] == pattern[k])
            k++;
        if (k == length) {
            found = start;
            break;
        }
    }
    out[get_global_id(0)] = found;
}
