#include "dapple/lookup.hlsl"

[[vk::binding(0)]] ByteAddressBuffer micromaps;
[[vk::binding(1)]] RWByteAddressBuffer queries;

[numthreads(64, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    uint at = 32u * thread.x;
    DappleMesh mesh = {queries.Load(at), queries.Load(at + 8u)};
    float2 barycentrics = asfloat(queries.Load2(at + 16u));
    uint primitive = queries.Load(at + 24u);
    uint state = DAPPLE_UNKNOWN_OPAQUE;
    if (dapple_has_micromap(mesh))
        state = dapple_lookup(micromaps, mesh, primitive, barycentrics);
    queries.Store(at + 28u, state);
}
