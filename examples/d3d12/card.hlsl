// A ray through the card from each point of a grid. It needs Shader Model 6.9.
static const uint SIZE = 256, COLUMNS = 64, ROWS = 32;

RaytracingAccelerationStructure scene : register(t0);
ByteAddressBuffer alpha : register(t1);
RWStructuredBuffer<uint> results : register(u0);

// An engine would use its sampler here.
bool passes_alpha_test(float2 uv) {
    uint2 texel = uint2(uv * SIZE);
    uint number = texel.y * SIZE + texel.x;
    return (alpha.Load(number & ~3u) >> (number % 4 * 8) & 0xff) >= 128;
}

[numthreads(8, 8, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    float2 uv = (thread.xy + 0.3) / float2(COLUMNS, ROWS);
    RayDesc ray = {float3(uv, -1), 0, float3(0, 0, 1), 2};
    uint alpha_tests = 0;
    RayQuery<RAY_FLAG_NONE, RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS> query;
    query.TraceRayInline(scene, RAY_FLAG_NONE, 0xff, ray);
    // Only unknown hits arrive here.
    while (query.Proceed()) {
        alpha_tests++;
        if (passes_alpha_test(uv))
            query.CommitNonOpaqueTriangleHit();
    }
    bool hit = query.CommittedStatus() == COMMITTED_TRIANGLE_HIT;
    results[thread.y * COLUMNS + thread.x] = alpha_tests * 2 + (hit ? 1 : 0);
}
