/* bake_scene SCENE OUT: what `dapple bake` does at default settings. */
#include <dapple/scene.h>

#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    dapple_scene *scene = NULL;
    dapple_set *set = NULL;
    dapple_error error;
    const bool failed = dapple_scene_load(argv[1], NULL, NULL, &scene, &error) ||
                        dapple_scene_bake(scene, NULL, NULL, &set, &error) ||
                        dapple_scene_write(scene, set, argv[2], NULL, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    dapple_set_destroy(set);
    dapple_scene_destroy(scene);
    return failed;
}
