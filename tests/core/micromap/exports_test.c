/* Calls the inline functions as a binding does: by their symbols, with none of Dapple's headers. */
#include <stddef.h>
#include <stdint.h>

size_t dapple_record_bytes(uint32_t level, uint32_t format);
uint32_t dapple_curve_index(float u, float v, uint32_t level);
uint32_t dapple_mip_size(uint32_t size, uint32_t mip);

int main(void) {
    return !(dapple_record_bytes(3, 2) == 16 && dapple_curve_index(0.1f, 0.6f, 3) == 57 &&
             dapple_mip_size(9, 1) == 4);
}
