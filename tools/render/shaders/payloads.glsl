// What the pipeline's rays carry. A query's kind is also the number of its hit group.
struct Search {
    RayState ray_state;
    Found found;
};

// Shadow and occlusion rays carry no hit, as every word of a payload costs time.
struct Occlusion {
    RayState ray_state;
    uint candidates, alpha_tests;
    bool blocked;
};
