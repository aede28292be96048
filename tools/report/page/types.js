// The figures as json.c writes them for the page, for the type checker alone. docs/report.md describes them.

/** @typedef {"use" | "fix" | "opaque" | "skip"} Verdict */

/**
 * @typedef {object} Stats
 * @property {number} triangles
 * @property {number} records
 * @property {number} bytes
 * @property {number} min_level
 * @property {number} max_level
 * @property {number} unknown_share
 * @property {{opaque: number, transparent: number}} shares
 */

/**
 * @typedef {object} Judgement
 * @property {string} name
 * @property {Verdict} verdict
 * @property {string} reason
 * @property {string | null} remedy
 * @property {string | null} also
 * @property {string | null} rule
 */

/** @typedef {{bytes: number, unknown_share: number}} Result */

/** @typedef {{budget: number} & (Result | {estimated_unknown_share: number})} LargerBudget */

/**
 * @typedef {object} Mesh
 * @property {string} name
 * @property {number} primitive
 * @property {number} instances
 * @property {number} triangles
 * @property {Verdict} verdict
 * @property {string} [reason] if its cause is not the material's
 */

/**
 * @typedef {object} MaterialFacts
 * @property {number} index
 * @property {string} selector
 * @property {string} mode
 * @property {number | null} cutoff
 * @property {string | null} alpha_image
 * @property {string | null} transcodes
 * @property {number | null} look_change
 * @property {Result | null} suggested
 * @property {boolean} allow_opaque
 * @property {number} states
 * @property {number} area_share
 * @property {{level: number, bytes: number, unknown_share: number, scene: Result | null}[]} levels
 * @property {{level: number, bytes: number, estimated_error: number, scene: Result | null}[]} two_state_levels
 * @property {Mesh[]} meshes
 */

/** @typedef {Stats & Judgement & MaterialFacts} Material */

/** @typedef {{rays: number, alpha_tests: number, cpu_seconds: number}} Frame */

/**
 * @typedef {object} Render
 * @property {boolean} compared
 * @property {number} textures_left_out
 * @property {string} tracer
 * @property {number} width
 * @property {number} height
 * @property {number} samples
 * @property {number} hottest
 * @property {Frame} off
 * @property {Frame} on
 * @property {number | null} alpha_tests_saved
 * @property {number} differing_pixels
 * @property {string[]} warnings
 */

/**
 * @typedef {object} Device
 * @property {string} name
 * @property {boolean} lossy
 * @property {number} max_2_state_level
 * @property {number} max_4_state_level
 * @property {number | null} max_records
 * @property {number} records_lowered
 * @property {number} records
 * @property {number} bytes
 * @property {number} unknown_share
 * @property {number} micromaps
 * @property {number} meshes_cut
 */

/**
 * @typedef {object} SceneFacts
 * @property {string} scene
 * @property {string} version
 * @property {object} settings
 * @property {string} title
 * @property {"bake" | "scene" | "pack"} micromaps_from
 * @property {string | null} pack
 * @property {boolean} scene_has_micromaps
 * @property {number} state_bytes
 * @property {number} record_bytes
 * @property {number} index_bytes
 * @property {number} unbaked_share
 * @property {string} config
 * @property {string} level_config
 * @property {Record<string, {count: number, messages: string[]}>} scene_warnings
 * @property {Result & {unbaked_share: number, larger_budget: LargerBudget | null} | null} suggested
 * @property {string | null} suggestion_failed
 * @property {{name: string, threads: number, instructions: string}} machine
 * @property {number | null} bake_seconds
 * @property {{file: string, bytes: number | null, xxh128: string | null}[]} sources
 * @property {{wrong_triangles: number, two_state_error: number | null, seconds: number}} verifier
 * @property {Material[]} materials
 * @property {{name: string, material: string, reason: string}[]} skipped
 * @property {{level: number, states: number, records: number}[]} usage
 * @property {Device[]} devices
 * @property {Render | null} render
 * @property {string | null} not_rendered
 * @property {{name: string, passed: boolean, message: string}[]} checks
 */

/** @typedef {Stats & SceneFacts} Figures */
