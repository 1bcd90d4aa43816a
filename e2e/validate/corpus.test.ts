// Other projects' CRDs: we and the API server must give the same verdict, and name the same rules.
import { crdsIn, readObjects, type Crd, type ValidationRule } from "@trimtab/crd/input";
import { validateManifest } from "@trimtab/crd/validate";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { corpusFiles, hasCorpus } from "../support/corpus.ts";
import { plane } from "../support/plane.ts";
import { Mutator, sitesOf, type Json } from "./mutations.ts";
import { compareAll, schemaFor, SEED, TIMES } from "./server.ts";

// In groups of their own, they cannot meet what other tests install.
const regrouped = (group: string) => `${group}.validate.test`;

const crds = corpusFiles("crds").flatMap(({ text }) =>
  crdsIn(readObjects(text)).map(({ value }): Crd => {
    const spec = { ...value.spec, group: regrouped(value.spec.group) };
    return { ...value, metadata: { name: `${spec.names.plural}.${spec.group}` }, spec };
  }),
);

function manifests(part: "samples" | "invalid"): [Crd, Json][] {
  const objects = corpusFiles(part).flatMap(({ text }) => readObjects(text));
  return objects.flatMap(({ value }) => {
    const apiVersion = String(value.apiVersion).replace(/^[^/]*/, regrouped);
    const manifest = {
      ...value,
      apiVersion,
      metadata: { ...(value.metadata as Json), namespace: "default" },
    };
    return crds
      .filter(({ spec }) => spec.names.kind === value.kind)
      .map((crd): [Crd, Json] => [crd, manifest]);
  });
}

describe.runIf(hasCorpus)("the corpus", () => {
  beforeAll(() => plane.install(...crds));
  // They would slow down each later kubectl that reads the server's OpenAPI.
  afterAll(() =>
    plane.kubectl(["delete", "--wait=false", "crd", ...crds.map(({ metadata }) => metadata.name)]),
  );

  test("every sample is valid, and every invalid manifest is refused", async () => {
    const [samples, invalid] = [
      await compareAll(manifests("samples")),
      await compareAll(manifests("invalid")),
    ];
    expect([...samples.differences, ...invalid.differences]).toEqual([]);
    expect(samples.valid).toBe(samples.results.length);
    expect(samples.valid).toBeGreaterThanOrEqual(20);
    expect([invalid.valid, invalid.results.length]).toEqual([0, 12]);
  });

  test("mutations get the server's verdict", { timeout: 90_000 * TIMES }, async () => {
    const cases = [...manifests("samples"), ...manifests("invalid")].flatMap(([crd, manifest], index) => {
      const mutator = new Mutator(schemaFor(crd, manifest), SEED * 100 + index);
      return Array.from({ length: 25 * TIMES }, () => [crd, mutator.mutate(manifest)] as const);
    });
    const { differences, valid, codes } = await compareAll(cases);
    expect(differences).toEqual([]);
    expect(valid).toBeGreaterThan(cases.length / 5);
    expect(codes).toEqual(
      expect.arrayContaining(
        "type required unknown-field enum pattern minimum too-long duplicate rule".split(" "),
      ),
    );
  });

  test("each of the 242 CEL rules is evaluated", () => {
    const all: ValidationRule[] = [];
    const evaluated = new Set<ValidationRule>();
    for (const crd of crds) {
      for (const version of crd.spec.versions) {
        // A rule on status or in a retired version needs these to be reached, and one on a change an old object.
        const open = {
          ...crd,
          spec: { ...crd.spec, versions: [{ ...version, served: true, subresources: {} }] },
        };
        const root = version.schema!.openAPIV3Schema!;
        const mutator = new Mutator(root, SEED);
        const head = { apiVersion: `${crd.spec.group}/${version.name}`, kind: crd.spec.names.kind };
        for (const { path, schema } of sitesOf(root)) {
          const rules = schema["x-kubernetes-validations"] ?? [];
          all.push(...rules);
          if (rules.length === 0) continue;
          const body = mutator.graft(undefined, path, () => mutator.example(schema)) as Json;
          const manifest = { ...body, ...head, metadata: { name: "a" } };
          for (const rule of validateManifest(manifest, [open], { old: manifest }).rules) evaluated.add(rule);
        }
      }
    }
    expect(all.filter((rule) => !evaluated.has(rule))).toEqual([]);
    expect(evaluated.size).toBe(242);
  });
});
