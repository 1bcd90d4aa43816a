import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { diffCrd } from "@trimtab/crd/diff";
import { crdsIn, readObjects } from "@trimtab/crd/input";
import { writeYaml } from "@trimtab/yaml";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { attempt, launch } from "../cli/command.ts";
import { corpusFiles, hasCorpus } from "../support/corpus.ts";
import { plane } from "../support/plane.ts";

const SEED = Number(process.env.SEED ?? 1);

const CRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cafes.input.example.com
spec:
  group: input.example.com
  scope: Namespaced
  names: { kind: Cafe, plural: cafes }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            seats: { type: integer, maximum: 10, nullable: false }
            menu: { type: object, default: { b: 1, a: 2 }, x-kubernetes-preserve-unknown-fields: true }
`;

async function kubectlReads(input: string): Promise<unknown[]> {
  const args = ["patch", "--local", "-f", "-", "-o", "json", "--type", "merge", "-p", "{}"];
  const output = await plane.kubectl(args, { input });
  return output.split(/(?<=^\})\n(?=\{)/m).map((text) => JSON.parse(text));
}

test("the YAML that we write means the same to kubectl", async () => {
  const of = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 6 });
  const text = fc.oneof(
    of(..."00178._-+exXob:", "0x", "0b", "0o"),
    of(..." \n\n\t\r:#-?,[]{}&*!|>'\"%@`\\aé😀\0\u007F\u0085\u00A0\u2028\uFEFF", "---", "..."),
    fc.constantFrom(
      ..."y N yes Off ON true Null ~ << = .inf .NaN 2024-01-31 2024-1-2T3:4:5Z 1:30".split(" "),
    ),
    fc.constantFrom("9223372036854775808", "1e999", "long ".repeat(300)),
  );
  const number = fc.oneof(fc.maxSafeInteger(), fc.constantFrom(0.1, -1.5, 1e-7, 2.5e-9, 1e21));
  const value = fc.oneof(
    text,
    number,
    fc.boolean(),
    fc.array(fc.array(text, { maxLength: 2 }), { maxLength: 2 }),
  );
  const objects = fc
    .sample(fc.dictionary(text, value, { minKeys: 5, noNullPrototype: true }), { seed: SEED, numRuns: 600 })
    .map((spec) => ({ apiVersion: "example.com/v1", kind: "Free", metadata: { name: "a" }, spec }));

  const read = await kubectlReads(writeYaml(objects));

  for (const [index, object] of objects.entries()) expect(read[index]).toEqual(object);
});

describe.runIf(hasCorpus)("the corpus", () => {
  test("means what it means to kubectl", async () => {
    const files = [...corpusFiles("crds"), ...corpusFiles("samples")];
    const expected = await kubectlReads(files.map(({ text }) => text).join("\n---\n"));

    expect(files.flatMap(({ text }) => readObjects(text).map(({ value }) => value))).toEqual(expected);
  });
});

test("a CRD as the server gives it back, in a List, does not differ from its file", async () => {
  await plane.kubectl(["apply", "-f", "-"], { input: CRD });
  const served = await plane.kubectl([
    "get",
    "crd",
    "--field-selector=metadata.name=cafes.input.example.com",
    "-o",
    "yaml",
  ]);
  const [before, after] = [served, CRD].map((text) => crdsIn(readObjects(text))[0]!.value);

  expect(served).toContain("kind: List");
  expect([...diffCrd(before!, after!), ...diffCrd(after!, before!)]).toEqual([]);
});

describe("trimtab crd diff", () => {
  function folderWith(next: string): string {
    const cwd = mkdtempSync(join(tmpdir(), "trimtab-diff-"));
    onTestFinished(() => rmSync(cwd, { recursive: true }));
    writeFileSync(join(cwd, "old.yaml"), CRD);
    writeFileSync(join(cwd, "new.yaml"), next);
    return cwd;
  }

  test("exits with 1 on a breaking change, and reads UTF-16 from standard input", async () => {
    const { child, ended } = launch("crd diff - new.yaml", { cwd: folderWith(CRD.replace("10", "5")) });
    child.stdin.end(Buffer.from(`\uFEFF${CRD}`, "utf16le"));

    expect(await ended).toEqual({
      code: 1,
      stdout: expect.stringMatching(/^new.yaml:17:46: error: Cafe v1 seats has a tighter maximum: 5 .*\n$/),
      stderr: "1 error.\n",
    });
  });

  test("exits with 0 on a safe change, and with 2 on wrong usage", async () => {
    const cwd = folderWith(CRD.replace("10", "20"));
    const [safe, wrong] = await Promise.all([
      attempt("crd diff old.yaml new.yaml", { cwd }),
      attempt("crd diff old.yaml", { cwd }),
    ]);

    expect(safe).toEqual({ code: 0, stdout: "", stderr: "No breaking changes.\n" });
    expect(wrong.code).toBe(2);
  });

  test("--json holds an input error too", async () => {
    const cwd = folderWith(CRD.replace("  scope", "\tscope"));
    const { code, stdout } = await attempt("crd diff old.yaml new.yaml --json", { cwd });

    expect(code).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject([{ file: "new.yaml", line: 7, code: "unreadable" }]);
  });
});
