// oxlint does not find a configuration in JavaScript by itself, so run it as `npm run oxlint -- [FILES]`.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { GENERAL, JAVASCRIPT, SYNTACTIC, TYPED } from "./scripts/lint-rules.js";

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

const all = (names, level) => Object.fromEntries(names.map((name) => [name, level]));

const forbid = (files, patterns) => ({ files, rules: { "no-restricted-imports": ["error", { patterns }] } });

// oxlint's regular expressions cannot look ahead, so what is forbidden is listed.
const WORKSPACES = readdirSync(join(import.meta.dirname, "node_modules/@trimtab"));
const workspacesBut = (allowed) =>
  `@trimtab/(${WORKSPACES.filter((name) => !allowed.includes(name)).join("|")})($|/)`;

const otherPackages = (name) => [
  {
    regex: `^(trimtab($|/)|${workspacesBut(PACKAGES[name])})`,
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

export default {
  plugins: ["import", "typescript"],
  categories: { correctness: "off" },
  options: { typeAware: true },
  env: { builtin: true },
  ignorePatterns: ["**/dist/", "**/.turbo/"],
  rules: {
    ...all([...GENERAL, ...SYNTACTIC, ...TYPED], "error"),
    eqeqeq: "error",
    "import/no-cycle": ["error", { ignoreTypes: false, maxDepth: 100 }],
    "no-irregular-whitespace": ["error", { skipJSXText: false, skipRegExps: false, skipTemplates: false }],
    "no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    "typescript/no-non-null-assertion": "error",
    "typescript/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
  },
  overrides: [
    { files: ["**/*.{js,cjs,mjs}"], rules: all(JAVASCRIPT, "error") },
    {
      files: [...TESTS, "oxlint.config.js"],
      rules: all([...TYPED, "typescript/switch-exhaustiveness-check"], "off"),
    },
    {
      files: TESTS,
      rules: {
        "typescript/no-non-null-assertion": "off",
        "no-restricted-properties": [
          "error",
          { object: "vi", property: "mock", message: "Test against the real thing." },
          { property: "only", message: "This would switch the other tests off." },
        ],
      },
    },
    { files: ["**/*.cjs"], rules: { "typescript/no-require-imports": "off" } },
    ...Object.keys(PACKAGES).map((name) => forbid([`packages/${name}/**`], otherPackages(name))),
    ...LAYERS.map((layer) => forbid([`packages/core/src/${layer}/**`], aboveOf(layer))),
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
      excludeFiles: TESTS,
    },
    forbid(
      ["apps/dashboard/**"],
      [
        {
          regex: `^(node:|trimtab|${workspacesBut(["protocol"])}|@trimtab/protocol/(node|announce))|/packages/`,
          message: "The dashboard imports only the protocol.",
        },
      ],
    ),
    forbid(
      ["apps/vscode/**"],
      [
        {
          regex: `^(trimtab|${workspacesBut(["protocol", "crd", "yaml"])})|/packages/`,
          message:
            "The extension imports only protocol, crd and yaml. For the rest it runs the project's CLI.",
        },
      ],
    ),
    forbid(
      ["examples/**"],
      [{ regex: "^@trimtab/|/packages/", message: 'An example imports only "trimtab".' }],
    ),
  ],
};
