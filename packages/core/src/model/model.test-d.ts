import { expectTypeOf, test } from "vitest";
import { ConfigMap, Deployment, Secret } from "../kinds/index.ts";
import type { DesiredState } from "../definition/desired-state.ts";
import { buildModel, type LayerObject } from "./index.ts";

const kinds = [ConfigMap, Deployment];
const metadata = { name: "a" };

test("a model knows its kinds", () => {
  const model = buildModel({ kinds, namespace: "a", layers: [] });

  expectTypeOf(model).toExtend<DesiredState<typeof ConfigMap | typeof Deployment>>();
  expectTypeOf(model.get(Deployment, "a")?.body.spec?.replicas).toEqualTypeOf<number | undefined>();
  // @ts-expect-error It is not in `kinds`.
  model.get(Secret, "a");
});

test("a layer's objects are typed by their kind, with nulls and directives", () => {
  const build = (...objects: LayerObject<(typeof kinds)[number]>[]) =>
    buildModel({ kinds, namespace: "a", layers: [{ name: "spec", objects }] });

  build(
    { kind: "ConfigMap", metadata, data: { a: null, b: "b" } },
    { kind: "ConfigMap", metadata, $patch: "delete" },
    { kind: "Deployment", metadata, spec: { template: { spec: { volumes: [{ $patch: "replace" }] } } } },
  );
  // @ts-expect-error It is not in `kinds`.
  build({ kind: "Secret", metadata });
  // @ts-expect-error It is a number.
  build({ kind: "Deployment", metadata, spec: { replicas: "2" } });
  // @ts-expect-error It is misspelt.
  build({ kind: "Deployment", metadata, spec: { replica: 2 } });
});
