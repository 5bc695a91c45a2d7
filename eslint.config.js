import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

// A folder may import from its own row and the rows above it.
const layers = [
  ["base"],
  ["rdf"],
  ["authority"],
  ["net"],
  ["store"],
  ["log"],
  ["formats"],
  ["replica", "sources", "subscriptions", "streams", "previews"],
  ["keeping"],
  ["http", "web"],
  ["cli"],
];

const importRule = layers.slice(0, -1).map((folders, index) => {
  const below = layers.slice(index + 1).flat();
  const pattern = { regex: `^(\\.\\./)+(${below.join("|")})/`, message: "Imports point only up the list of layers." };
  return {
    files: folders.map((folder) => `src/${folder}/**`),
    rules: { "no-restricted-imports": ["error", { patterns: [pattern] }] },
  };
});

export default defineConfig(
  { ignores: ["dist"] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    rules: {
      // RDF and XML define their escapes by ranges of control characters.
      "no-control-regex": "off",
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, varsIgnorePattern: "^_$" }],
    },
  },
  {
    files: ["src/**/*.{ts,tsx}"],
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  importRule,
);
