// Launches as Visual Studio's formatter writes them, among things that only look like them.
#include "spaced.cuh"

#include <stdio.h>

struct printer {};

template <class T> printer operator<<(printer, T text) {
    printf("%s ", text);
    return {};
}

int main() {
    operator<< <const char *>(printer(), "<< < >> >");
    printer() << R"x(" << <)x";
    char quote = '"'; add << <1, 1 >> > (quote == 34);
    int ten = 1'0; add<<<1, 1>> >(ten);
    /* " */ add ONE_THREAD(50);
    add<int> <<
        < 1, 1 >>
        > (50);
    cudaDeviceSynchronize();
    printf("%d at %s:%d\n", total, __FILE__, __LINE__);
}
