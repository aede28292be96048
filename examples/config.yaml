# An example for `dapple bake SCENE -o OUT --config config.yaml`. Every key is optional, and
# docs/settings.md lists them all. Options on the command line replace the keys at this top level.

# THE LEVEL RULE
#
# Level L cuts a triangle into 4^L micro-triangles of 2 bits each. One level up takes four times the bytes
# and about halves the unknown area: the band along the cut-out's edge where rays still run the alpha test.
#
#   level    3     4     5      6      7      8       10       12
#   bytes    16    64    256    1 K    4 K    16 K    256 K    4 M      for each distinct triangle
#
# By default each triangle gets the level at which more bytes stop paying. What a step up buys is the unknown
# area that it removes, times the triangle's weight:
#
#   weight = area in the world x number of instances x priority
#
# So a leaf card that is drawn a thousand times gets fine micro-triangles, a speck gets coarse ones, and a
# triangle with no edge in it needs no states at all. The level never decides whether a bake is right, only
# how many alpha tests are left.
level: auto
max-level: 10

# A hard cap on states + records + indices. What is worth least drops levels first, then loses its micromap.
budget: 8MiB
# Or ask for the smallest bake that leaves no more than this share of the area unknown:
# max-unknown: 5%

# Make masks of the BLEND materials that are really cut-outs, and leave glass alone.
blend: auto

# Rules for some materials. In a name, * stands for any text and ? for one character. Rules win over the keys
# above, and a later rule wins over an earlier one. A name that fits no material is reported.
materials:
  - name: "Leaves*"
    priority: 4 # near the camera: worth four times the bytes
    mips: 0-2 # the renderer's alpha test picks among these mips, with no anisotropy

  - name: [Grass, "Fern_??"]
    texels-per-edge: 4 # another rule: micro-triangles about 4 texels across, whatever they hold
    blend: mask # a cut-out that was exported as BLEND

  - name: Fence
    level: 6 # the third rule: exactly this level
    states: 2 # no alpha test at all, but edges move by up to a micro-triangle

  - name: Dissolve
    thresholds: [0.2, 0.8] # the cutoff animates: one bake is right for the whole range

  - name: Hair
    alpha-image: textures/hair_opacity.tga # from this file's folder, in place of the texture's alpha
    alpha-channel: red
    cutoff: 0.3
    filter: linear
    wrap: [clamp, repeat] # u, then v

  - name: Curtain
    allow-opaque: false # the shader must see every hit on the visible side

  - name: Bush
    opaque: mask # exported as OPAQUE, though its texture has alpha
    alpha-factor: 1
    ignore-vertex-alpha: true # COLOR_0 holds wind, which the renderer leaves out of its alpha test

  - index: 7 # the scene's eighth material, which may have no name
    skip: true
