/* Samples of a piece, and for two states the side that covers more of it. */

/* Vertex alpha that varies is multiplied into the samples. They only nominate a side, which each
 * micro-triangle must then prove under thresholds of its own. */
float sample_at(source from, piece p, vec2 at) {
    const float value = filter_at(from, p.corner, p.origin + at.x * p.edge_u + at.y * p.edge_v);
    return alpha_varies(p) ? value * max(p.alpha.x + dot(at, p.alpha.yz), 0) : value;
}

dp_thresholds sample_thresholds(View view, piece p) {
    if (!alpha_varies(p))
        return thresholds_over(view, p);
    dp_alpha_test test = view.it.test;
    test.tolerance = 0;
    return dp_thresholds_of(test, view.it.one, 1, 1);
}

/* A point of a triangle, in barycentrics. Those of consecutive numbers lie far apart. */
vec2 scattered_point(uint number) {
    const vec2 point = fract(0.5 + number * vec2(0.7548777, 0.5698403));
    return point.x + point.y > 1 ? 1 - point : point;
}

/* Up to half a texel alpha is close to linear, and the side of the lone corner wins if the part that the
 * contour cuts off there is more than half. Beyond that the pieces two to four levels down vote: the more
 * texels there are to miss, the more pieces. They vote by their centres, unless those could fall in step with
 * a pattern.
 *
 * `corners` is the state by the corners. The result is unknown too if that is, or if the vote is divided. */
uint vote(View view, piece p, uint corners) {
    const source from = source_of(view, false);
    const float extent = extent_of(p), middle = sample_thresholds(view, p).middle;
    const bool is_linear = extent <= 0.5 && from.reach != 0;
    const uint levels = extent < 6 ? 2 : extent < 24 ? 3 : 4, count = is_linear ? 3 : 1u << 2 * levels;
    vec3 past = vec3(0);
    int lead = 0;
    for (uint i = 0; i < count; i++) {
        const location where = locate(i, levels);
        const vec2 in_piece = extent < 32 ? vec2(1.0 / 3) : scattered_point(i);
        const vec2 at = is_linear ? vec2(i == 1, i == 2) : where.at + where.scale * in_piece;
        past = vec3(past.yz, sample_at(from, p, at) - middle);
        lead += past.z >= 0 ? 1 : -1;
    }
    bool most = lead == 0 ? (corners & 1) != 0 : lead > 0;
    if (is_linear) {
        past = (past.y >= 0) != most ? past.yzx : (past.z >= 0) != most ? past.zxy : past;
        most = most != ((past.x >= 0) != most && 2 * past.x * past.x > (past.x - past.y) * (past.x - past.z));
    }
    return (abs(lead) == count && uint(most) == corners ? 0 : UNKNOWN) | uint(most);
}
