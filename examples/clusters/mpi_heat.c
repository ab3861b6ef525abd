/* Heat flows in a plate whose rows are split over MPI's ranks. Each launches one kernel on its own
 * part of the whole range, by an offset, so any number of ranks gives the same result.
 *
 *     mpiexec -n 3 mpi_heat plate.f64 */
#include "../example.h"

#include <mpi.h>
#include <stdlib.h>

/* A rank's rows of the plate, which it keeps with one more above and below. */
typedef struct band {
    int first, count;
    int above, below; /* the ranks that have those */
} band;

/* Rows and columns count from 1 to `size`, within a border that stays cold. */
static band band_of(int rank, int ranks, int size) {
    int first = (int)((int64_t)size * rank / ranks),
        end = (int)((int64_t)size * (rank + 1) / ranks);
    return (band){first + 1, end - first, rank > 0 ? rank - 1 : MPI_PROC_NULL,
                  rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL};
}

static void exchange_edges(band own, double *rows, int width) {
    double *first = rows + width, *last = rows + (size_t)own.count * width;
    MPI_Sendrecv(first, width, MPI_DOUBLE, own.above, 0, last + width, width, MPI_DOUBLE, own.below,
                 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(last, width, MPI_DOUBLE, own.below, 0, rows, width, MPI_DOUBLE, own.above, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Each rank writes its own rows, with their border columns, as raw doubles. */
static void write_plate(const char *path, band own, const double *rows, int size) {
    int width = size + 2;
    MPI_Offset row_bytes = width * (MPI_Offset)sizeof *rows;
    MPI_File file;
    if (MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                      &file) ||
        MPI_File_set_size(file, size * row_bytes) ||
        MPI_File_write_at_all(file, (own.first - 1) * row_bytes, rows + width, own.count * width,
                              MPI_DOUBLE, MPI_STATUS_IGNORE) ||
        MPI_File_close(&file))
        example_fail("cannot write %s", path);
}

int main(int argc, char **argv) {
    example_usage(argc, argv, 1, 3, "OUTPUT [SIZE [STEPS]]");
    int size = example_count(argc, argv, 2, 1000, 40000), width = size + 2;
    int steps = example_count(argc, argv, 3, 1000, 1000000000), rank, ranks;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED,
                    &(int){0}); /* the pool's threads make no call */
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks > size)
        example_fail("%d ranks are too many for %d rows", ranks, size);

    band own = band_of(rank, ranks, size);
    kernel_view bands[2];
    for (int i = 0; i < 2; i++)
        bands[i] = kernel_view_2d(KERNEL_F64, example_zeros(own.count + 2, width * sizeof(double)),
                                  own.count + 2, width);
    kernel_range range = {.axes = 2, .size = {size, own.count}, .offset = {1, own.first}};
    kernel_instance *heat = example_load(KERNEL_FOLDER "/clusters/mpi_heat.kca");
    example_check(kernel_bind_int(heat, "top", own.first - 1));
    for (int step = 0; step < steps; step++) {
        exchange_edges(own, bands[step % 2].data, width);
        example_check(kernel_bind_array(heat, "old", bands[step % 2]));
        example_check(kernel_bind_array(heat, "new", bands[1 - step % 2]));
        example_check(kernel_execute(heat, range));
    }
    write_plate(argv[1], own, bands[steps % 2].data, size);

    kernel_free(heat);
    free(bands[0].data);
    free(bands[1].data);
    return MPI_Finalize();
}
