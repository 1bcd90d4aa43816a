import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { callsOf, nameOf, optionOf, parseModule } from "../syntax/index.ts";
import {
  applyInsertions,
  defaultKind,
  defaultOperatorName,
  groupOf,
  nameProblem,
  parseFields,
  planController,
  planProject,
  planResource,
  planWebhook,
} from "./index.ts";
import { regularPlural } from "./names.ts";

const entry = "src/operator.ts";
const backup = { group: "example.com", kind: "Backup" };
const IMPORT = 'import { createOperator } from "trimtab";\n';
const { files } = planProject({
  name: "shop",
  resource: { group: "shop.io", kind: "Cart" },
  tarball: "t.tgz",
});
const sources = Object.fromEntries(files.map(({ path, text }) => [path, text]));
const builtIn = ["Namespace"];

function withBackup(text: string) {
  const plan = planResource({ entry, sources: { [entry]: text } }, backup);
  return { ...plan, text: applyInsertions(text, plan.insertions) };
}

function controllersIn(text: string) {
  const program = parseModule(text);
  const list = optionOf(program, callsOf(program, "createOperator")[0]!.arguments[0], "controllers");
  return list?.type === "ArrayExpression" ? list.elements.map(nameOf) : undefined;
}

describe("names", () => {
  test.each([
    ["group", "example", "with a dot"],
    ["group", "apps.k8s.io", "belongs to Kubernetes"],
    ["kind", "website", "a capital"],
    ["kind", 'A"; evil()', "letters and digits"],
    ["field", "max-size", "maxSize"],
    ["field", "constructor", "Every JavaScript object"],
    ["operator", "My Shop", "lower-case"],
  ] as const)("the %s %s is refused with its fix", (what, name, fix) => {
    expect(nameProblem(what, name)).toContain(fix);
  });

  test("any folder gives a valid operator and kind", () => {
    const property = fc.property(
      fc.string({ unit: "grapheme-ascii", maxLength: 100, size: "max" }),
      (folder) => {
        const name = defaultOperatorName(folder);
        expect(nameProblem("operator", name) ?? nameProblem("kind", defaultKind(name))).toBeUndefined();
      },
    );
    fc.assert(property, { seed: 1, numRuns: 500 });
    expect(defaultKind(defaultOperatorName("DNSRecord_operator"))).toBe("DnsRecord");
  });

  test("plurals are regular", () => {
    expect(["Policy", "Gateway", "Ingress", "Mesh", "Cart"].map(regularPlural).join(" ")).toBe(
      "policies gateways ingresses meshes carts",
    );
  });

  test("fields are read, and their mistakes named", () => {
    expect(parseFields("a, b: integer:optional c:optional")).toEqual([
      { name: "a", type: "string", optional: false },
      { name: "b", type: "integer", optional: true },
      { name: "c", type: "string", optional: true },
    ]);
    expect(() => parseFields("a:int")).toThrow("Choose from string, integer");
    expect(() => parseFields("a,a")).toThrow("Two fields are named a");
  });
});

describe("wiring", () => {
  test("keeps the file's quotes, semicolons, indents, line ends and comments", () => {
    const lines = (...more: string[][]) =>
      [
        "\uFEFFimport { createOperator } from 'trimtab'",
        "import { a } from './a.js' // mine",
        ...(more[0] ?? []),
        "export default createOperator({",
        "\tcontrollers: [",
        ...(more[1] ?? ["\t\ta // first"]),
        "\t]",
        "})",
      ].join("\r\n");
    expect(withBackup(lines()).text).toBe(
      lines(
        [
          "import { backupController } from './controllers/backup.js'",
          "export { Backup } from './resources/backup.js'",
        ],
        ["\t\ta, // first", "\t\tbackupController"],
      ),
    );
  });

  test.each([
    `${IMPORT}export default createOperator({ controllers: [] });`,
    `${IMPORT}const controllers = [a] as const; export default createOperator({ controllers });`,
    `${IMPORT}const o = { "controllers": [(a), ...b,] } satisfies O; const it = createOperator(o); export default it;`,
    `${IMPORT}// createOperator({ controllers: [x] })\nconst s = \`controllers: [\${/]/}]\`; createOperator({ controllers: [a] });`,
    'import { createOperator as make } from "trimtab";export default make({controllers:[a]})',
    'import * as trimtab from "trimtab"; /* a\n b */ export default trimtab.createOperator({ controllers: [a] });',
  ])("finds the list in %j", (text) => {
    expect(controllersIn(withBackup(text).text)?.at(-1)).toBe("backupController");
  });

  test("works with any space or comment between the tokens", () => {
    const tokens = `import { createOperator } from "trimtab" ; createOperator ( { controllers : [ a , b COMMA ] } )`;
    const gap = fc.constantFrom(" ", "\n", "\r\n\t", " /* ], */ ", " // ],\n", "\n\n  ");
    const property = fc.property(
      fc.array(gap, { minLength: 30, maxLength: 30 }),
      fc.boolean(),
      (gaps, comma) => {
        const text = tokens.replace("COMMA", comma ? "," : "").replaceAll(" ", () => gaps.pop()!);
        expect(controllersIn(withBackup(text).text)).toEqual(["a", "b", "backupController"]);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test.each([
    [`${IMPORT}createOperator({ controllers: all() });`, "is not a list"],
    [`${IMPORT}const a = b, b = a; createOperator({ controllers: a });`, "is not a list"],
    [`${IMPORT}createOperator({ controllers: [`, "does not parse: Unexpected token (2:31)"],
    [`${IMPORT}createOperator({ controllers: [] }); createOperator({ controllers: [] });`, "more than once"],
    [`${IMPORT}const backupController = 1; createOperator({ controllers: [] });`, "uses the name"],
    [`${IMPORT}export type Backup = 1; createOperator({ controllers: [] });`, "exports the name"],
  ])("leaves %j alone, and says what to add", (text, reason) => {
    const { insertions, byHand } = withBackup(text);
    expect(insertions).toEqual([]);
    expect(byHand).toEqual([
      expect.stringContaining(reason),
      '  import { backupController } from "./controllers/backup.ts";',
      '  export { Backup } from "./resources/backup.ts";',
      expect.stringContaining("add backupController to the `controllers`"),
    ]);
  });
});

describe("additions", () => {
  const project = { entry, sources };

  test("the project's group is the default, and its kinds and controllers are not made twice", () => {
    expect(groupOf(sources)).toBe("shop.io");
    expect(() => planResource(project, { ...backup, kind: "CART" })).toThrow(
      "src/resources/cart.ts defines Cart",
    );
    expect(() => planController(project, { kind: "Cart", builtIn })).toThrow(
      "a controller named cart already",
    );
    expect(() => planController(project, { kind: "Kart", builtIn })).toThrow("It defines Cart.");
  });

  test("a new project's operator gains a controller, and keeps its plugins", () => {
    const { text } = withBackup(sources[entry]!);
    expect(controllersIn(text)).toEqual(["cartController", "backupController"]);
    expect(text).toContain("\n  plugins: [metrics(), gateway()],\n");
  });

  test("only a kind's second controller gets a condition of its own", () => {
    const second = planController(project, { kind: "Cart", name: "tax-rate", builtIn });
    expect(second.files[0]!.text).toContain('condition: "TaxRateReady"');
    expect(planController(project, { kind: "namespace", builtIn }).files[0]!.text).not.toContain("condition");
  });

  test("the controller of a kind that the entry defines goes into the entry, after the kind", () => {
    const text = `${IMPORT}const Site = defineResource({ kind: "Site" });\nexport default createOperator({ controllers: [] });\n`;
    const plan = planController({ entry, sources: { [entry]: text } }, { kind: "Site", builtIn });
    expect(plan.files).toEqual([]);
    expect(applyInsertions(text, plan.insertions)).toMatch(
      /import { defineController }.*const Site.*const siteController = defineController\(Site.*\[siteController\]/s,
    );
  });
});

describe("webhooks", () => {
  const wired = (options: string) => {
    const text = `${IMPORT}export default createOperator(${options});`;
    const { insertions, byHand } = planWebhook(
      { entry, sources: { [entry]: text } },
      { kind: "Namespace", builtIn },
    );
    return byHand[0] ?? applyInsertions(text, insertions);
  };

  test.each([
    ["{ controllers }", "{ controllers, webhooks: [namespaceWebhook] }"],
    ["{\n  controllers, // all\n}", "{\n  controllers, // all\n  webhooks: [namespaceWebhook],\n}"],
    ["{ webhooks: [a] }", "{ webhooks: [a, namespaceWebhook] }"],
    ["{ ...shared }", "its `webhooks` is not a list"],
    ["{ webhooks }", "its `webhooks` is not a list"],
  ])("%j gives %j", (options, expected) => expect(wired(options)).toContain(expected));

  test("the test takes the project's sample, or says that there is none", () => {
    const request = { kind: "cart", builtIn };
    const samples = { broken: "a: [", cart: sources["samples/cart.yaml"]! };
    const plan = planWebhook({ entry, sources, samples }, request);
    expect(plan.files[1]!.text).toContain('message: "hello"');
    expect(plan.byHand).toEqual([]);
    expect(planWebhook({ entry, sources }, request).byHand).toEqual([expect.stringContaining("has no Cart")]);
  });

  test("a kind's second webhook needs a name", () => {
    const [first] = planWebhook({ entry, sources }, { kind: "Cart", builtIn }).files;
    const project = { entry, sources: { ...sources, [first!.path]: first!.text } };
    expect(() => planWebhook(project, { kind: "Cart", builtIn })).toThrow("a webhook named cart already");
    expect(planWebhook(project, { kind: "Cart", name: "tax", builtIn }).files[0]!.text).toContain(
      'name: "tax"',
    );
  });
});
