import js from "@eslint/js";

export default [
  js.configs.recommended,
  // The type checker knows every global, and finds the names that are not defined.
  { rules: { "no-undef": "off", eqeqeq: "error", "no-shadow": "error", "prefer-const": "error" } },
  {
    // These files are joined into one script, so each defines names for the others.
    files: ["tools/report/page/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      "no-unused-vars": ["error", { vars: "local" }],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map((property) => ({
          property,
          message: "Names from the scene must stay text.",
        })),
      ],
    },
  },
];
