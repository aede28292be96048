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

/* Up to half a texel alpha is close to linear, and the side of the lone corner wins if the part that the
 * contour cuts off there is more than half. Beyond that the centres of the pieces two to four levels down
 * vote: the more texels there are to miss, the more pieces. `most` is the side of most corners. */
bool vote(View view, piece p, bool most) {
    const source from = source_of(view, false);
    const float extent = extent_of(p), middle = sample_thresholds(view, p).middle;
    const bool is_linear = extent <= 0.5 && from.reach != 0;
    const uint levels = extent < 6 ? 2 : extent < 24 ? 3 : 4;
    vec3 past = vec3(0);
    int lead = 0;
    for (uint i = 0; i < (is_linear ? 3 : 1u << 2 * levels); i++) {
        const location where = locate(i, levels, false);
        past =
            vec3(past.yz,
                 sample_at(from, p, is_linear ? vec2(i == 1, i == 2) : where.at + where.scale / 3) - middle);
        lead += past.z >= 0 ? 1 : -1;
    }
    most = lead == 0 ? most : lead > 0;
    if (!is_linear)
        return most;
    past = (past.y >= 0) != most ? past.yzx : (past.z >= 0) != most ? past.zxy : past;
    return most != ((past.x >= 0) != most && 2 * past.x * past.x > (past.x - past.y) * (past.x - past.z));
}
