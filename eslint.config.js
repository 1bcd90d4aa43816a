import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

// The folders of the core, lowest first. Each may import only those before it.
const LAYERS = [
  "collections",
  "json",
  "time",
  "resource",
  "kinds",
  "schemas",
  "client",
  "cache",
  "cluster",
  "queue",
  "redaction",
  "events",
  "record",
  "diagnosis",
  "definition",
  "children",
  "run",
  "controller",
  "features",
  "model",
  "webhook",
  "election",
  "operator",
];

// The workspace packages that each package may import.
const PACKAGES = {
  protocol: [],
  yaml: [],
  crd: ["protocol", "yaml"],
  core: ["protocol", "yaml"],
  gateway: ["protocol", "core"],
  plan: ["protocol", "crd", "core"],
  testing: ["protocol", "crd", "core", "plan"],
  compat: ["protocol", "crd", "core", "gateway"],
  telemetry: ["protocol", "core"],
  cli: ["protocol", "yaml", "crd", "core", "gateway", "plan", "testing"],
};

const TESTS = ["**/*.test.ts", "**/*.test-d.ts", "**/test/**", "e2e/**", "**/{vite,vitest}.config.ts"];

const forbid = (files, patterns) => ({ files, rules: { "no-restricted-imports": ["error", { patterns }] } });

const otherPackages = (name) => [
  {
    regex: `^(trimtab($|/)|@trimtab/${PACKAGES[name].map((allowed) => `(?!${allowed}($|/))`).join("")})`,
    message: `packages/${name} may import only: ${PACKAGES[name].join(", ") || "no other package"}.`,
  },
  {
    regex: `^(\\.\\./)+(packages/)?(${Object.keys(PACKAGES).join("|")})/src/`,
    message: "Import another package by its name.",
  },
];

const aboveOf = (layer) => [
  ...otherPackages("core"),
  {
    regex: `^(\\.\\./)+(${[...LAYERS.slice(LAYERS.indexOf(layer) + 1), "index\\.ts", "entries"].join("|")})($|/)`,
    message: `Each folder imports only those before it: ${LAYERS.join(" → ")}.`,
  },
];

export default defineConfig(
  { ignores: ["**/dist/", "**/.turbo/"] },
  js.configs.recommended,
  typescript.configs.recommendedTypeChecked,
  {
    languageOptions: {
      parserOptions: {
        project: ["./tsconfig.json", "./apps/*/tsconfig.json"],
        tsconfigRootDir: import.meta.dirname,
      },
    },
    rules: {
      eqeqeq: "error",
      "no-undef": "off",
      "@typescript-eslint/no-non-null-assertion": "error",
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
      "@typescript-eslint/switch-exhaustiveness-check": [
        "error",
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  { files: [...TESTS, "eslint.config.js"], extends: [typescript.configs.disableTypeChecked] },
  {
    files: TESTS,
    rules: {
      "@typescript-eslint/no-non-null-assertion": "off",
      "no-restricted-properties": [
        "error",
        { object: "vi", property: "mock", message: "Test against the real thing." },
        { property: "only", message: "This would switch the other tests off." },
      ],
    },
  },
  { files: ["**/*.cjs"], rules: { "@typescript-eslint/no-require-imports": "off" } },
  Object.keys(PACKAGES).map((name) => forbid([`packages/${name}/**`], otherPackages(name))),
  LAYERS.map((layer) => forbid([`packages/core/src/${layer}/**`], aboveOf(layer))),
  {
    ...forbid(
      ["packages/core/src/children/rules/**"],
      [
        ...aboveOf("children"),
        {
          regex: "^\\.\\./[^./][^/]*$|/cluster/|/client/client",
          message: "The rules are pure functions. Their caller in children/ does the I/O.",
        },
      ],
    ),
    ignores: TESTS,
  },
  forbid(
    ["apps/dashboard/**"],
    [
      {
        regex: "^(node:|trimtab|@trimtab/(?!protocol($|/))|@trimtab/protocol/(node|announce))|/packages/",
        message: "The dashboard imports only the protocol.",
      },
    ],
  ),
  forbid(
    ["apps/vscode/**"],
    [
      {
        regex: "^(trimtab|@trimtab/(?!(protocol|crd|yaml)($|/)))|/packages/",
        message: "The extension imports only protocol, crd and yaml. For the rest it runs the project's CLI.",
      },
    ],
  ),
  forbid(
    ["examples/**"],
    [{ regex: "^@trimtab/|/packages/", message: 'An example imports only "trimtab".' }],
  ),
);
