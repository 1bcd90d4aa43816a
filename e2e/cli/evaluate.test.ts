// `crd generate --json`, which editors read.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { emptyProject } from "../import/project.ts";
import { attempt } from "./command.ts";

const cwd = emptyProject();
const resource = (field: string) => `import { defineResource, z } from "trimtab";
export const Cart = defineResource({ group: "a.io", version: "v1", kind: "Cart", spec: z.object({ a: ${field} }) });`;

async function evaluate(text: string) {
  writeFileSync(join(cwd, "module.ts"), text);
  const { code, stdout } = await attempt("crd generate --json module.ts", { cwd });
  return { code, ...JSON.parse(stdout) };
}

test("a module that prints and leaves a timer gives its CRDs and its imports", async () => {
  writeFileSync(join(cwd, "cart.ts"), resource("z.string()"));
  const text = 'export * from "./cart.ts"; process.stdout.write("noise"); setInterval(() => {}, 1000);';
  expect(await evaluate(text)).toMatchObject({
    code: 0,
    crds: [{ metadata: { name: "carts.a.io" } }],
    imports: expect.arrayContaining([join(cwd, "cart.ts")]),
  });
});

test.each([
  ['\nthrow new Error("No.");', "No.", 2],
  ["\n\nprocess.exit(0);", "process.exit()", 3],
  ["\nconst a = ;", "Unexpected", 2],
  [resource("z.bigint()"), "spec.a:", 2],
])("%j is an error on its line", async (text, message, line) => {
  const { code, error } = await evaluate(text);
  expect([code, error.message]).toEqual([1, expect.stringContaining(message)]);
  expect(error.places.find(({ file }) => file === join(cwd, "module.ts"))).toMatchObject({ line });
});

test("a module that awaits forever is an error", async () => {
  expect((await evaluate("await new Promise(() => {});")).error.message).toContain("never settles");
});
