/* Takes places apart, and puts them together. */
#include "vm/tiles/place.h"

tile_mask tile_lowest(tile_mask mask, int count) {
    tile_mask rest = mask;
    for (int i = 0; i < count && rest; i++)
        rest &= rest - 1;
    return mask & ~rest;
}

tile_place tile_bits_of(tile_variable variable, int width) {
    tile_place place = {.count = width};
    for (int i = 0; i < width; i++)
        place.at[i] = (tile_bit){variable.slot, (uint16_t)i, (uint16_t)width};
    return place;
}

tile_place tile_fixed(uint32_t number, int width) {
    tile_place place = {.count = width};
    for (int i = 0; i < width; i++)
        place.at[i].bit = number >> i & 1;
    return place;
}

tile_place tile_pick(const tile_place *place, tile_mask mask) {
    tile_place picked = {0};
    for (int i = 0; i < place->count; i++)
        if (mask >> i & 1)
            picked.at[picked.count++] = place->at[i];
    return picked;
}

tile_place tile_deposit(const tile_place *place, tile_mask mask, tile_place bits) {
    tile_place result = *place;
    for (int i = 0, next = 0; i < place->count; i++)
        if (mask >> i & 1)
            result.at[i] = bits.at[next++];
    return result;
}

tile_place tile_insert(const tile_place *place, int position, tile_place bits) {
    tile_place result = {.count = place->count + bits.count};
    tile_mask added = tile_run(position, bits.count);
    result = tile_deposit(&result, ~added, *place);
    return tile_deposit(&result, added, bits);
}

bool tile_same_place(const tile_place *a, const tile_place *b) {
    return a->count == b->count && memcmp(a->at, b->at, (size_t)a->count * sizeof *a->at) == 0;
}
