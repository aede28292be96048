// What the pipeline's rays carry. A ray's aim is also the number of its hit group.
struct Search {
    Probe probe;
    Found found;
};

// Shadow and occlusion rays carry no hit, as every word of a payload costs time.
struct Occlusion {
    Probe probe;
    uint candidates, alpha_tests;
    bool blocked;
};
