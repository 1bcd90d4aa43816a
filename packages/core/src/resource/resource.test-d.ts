import { expectTypeOf, test } from "vitest";
import { z } from "zod";
import { defineKind } from "./define-kind.ts";
import { k8s } from "./k8s.ts";
import type { BodyOf, Condition, Kind, ObjectOf } from "./kind.ts";
import { defineResource, type Resource } from "./resource.ts";

const names = { group: "example.com", version: "v1", kind: "Website" } as const;
const spec = z.object({ html: z.string(), replicas: z.int().default(1) });
const status = z.object({ url: z.string() });

test("an object has the schema's output type, and a body its input type", () => {
  const Website = defineResource({ group: "example.com", version: "v1", kind: "Website", spec });
  expectTypeOf(Website).toExtend<Resource>();
  expectTypeOf(Website.apiVersion).toEqualTypeOf<"example.com/v1">();
  expectTypeOf(Website.kind).toEqualTypeOf<"Website">();
  expectTypeOf<ObjectOf<typeof Website>["spec"]>().toEqualTypeOf<{ html: string; replicas: number }>();
  expectTypeOf<BodyOf<typeof Website>["spec"]>().toEqualTypeOf<
    { html: string; replicas?: number | undefined } | undefined
  >();
});

test("status fields are optional, and ours are there only if we manage status", () => {
  const Ours = defineResource({ ...names, spec, status });
  const Theirs = defineResource({ ...names, spec, status, managesStatus: false });
  type Status<K extends Kind> = ObjectOf<K> extends { status?: infer Fields } ? Fields : never;
  expectTypeOf(Ours.managesStatus).toBeBoolean();
  expectTypeOf(Theirs.managesStatus).toBeBoolean();
  expectTypeOf<Status<typeof Ours>>().branded.toEqualTypeOf<{
    url?: string;
    observedGeneration?: number;
    conditions?: Condition[];
  }>();
  expectTypeOf<Status<typeof Theirs>>().toEqualTypeOf<{ url?: string }>();
});

test("a Kubernetes check fits only the fields that it can apply to", () => {
  const ports = z.array(z.object({ name: z.string(), note: z.string().optional() }));
  expectTypeOf(ports.check(k8s.keyedBy("name"), k8s.immutable()).max(3)).toEqualTypeOf(ports);
  ports.optional().check(k8s.keyedBy("name"));
  z.record(z.string(), z.int()).check(k8s.maxEntries(3), k8s.atomic());
  // @ts-expect-error The items have no such field.
  ports.check(k8s.keyedBy("id"));
  // @ts-expect-error A key cannot be optional.
  ports.check(k8s.keyedBy("note"));
  // @ts-expect-error A set holds no objects.
  ports.check(k8s.unique());
});

test("a third party's kind is loose unless it is given types", () => {
  const Loose = defineKind({ group: "example.com", version: "v1", kind: "Loose" });
  expectTypeOf(Loose.apiVersion).toEqualTypeOf<"example.com/v1">();
  expectTypeOf<ObjectOf<typeof Loose>["spec"]>().toEqualTypeOf<Record<string, unknown> | undefined>();
  expectTypeOf<{ driver: string }>().toExtend<BodyOf<typeof Loose>>();

  const Typed = defineKind({ ...names, fields: {} as { spec: { a: string; b: number } } });
  expectTypeOf(Typed.kind).toEqualTypeOf<"Website">();
  expectTypeOf<ObjectOf<typeof Typed>["spec"]>().toEqualTypeOf<{ a: string; b: number }>();
  expectTypeOf<{ spec: { a: string } }>().toExtend<BodyOf<typeof Typed>>();
  expectTypeOf<{ spec: { a: number } }>().not.toExtend<BodyOf<typeof Typed>>();
});

test("readyWhen's function takes the kind's own object", () => {
  const Typed = defineKind({
    ...names,
    fields: {} as { status?: { phase: "Up" | "Down" } },
    readyWhen(object) {
      expectTypeOf(object.kind).toEqualTypeOf<"Website">();
      expectTypeOf(object.status).toEqualTypeOf<{ phase: "Up" | "Down" } | undefined>();
      return object.status && object.status.phase === "Up";
    },
  });
  expectTypeOf(Typed.kind).toEqualTypeOf<"Website">();
  expectTypeOf<ObjectOf<typeof Typed>["status"]>().toEqualTypeOf<{ phase: "Up" | "Down" } | undefined>();

  const Loose = defineKind({
    ...names,
    readyWhen(object) {
      expectTypeOf(object.status).toEqualTypeOf<Record<string, unknown> | undefined>();
      return object.status?.phase === "Up";
    },
  });
  expectTypeOf(Loose.kind).toEqualTypeOf<"Website">();
  expectTypeOf<ObjectOf<typeof Loose>["spec"]>().toEqualTypeOf<Record<string, unknown> | undefined>();

  defineResource({
    ...names,
    spec,
    status,
    managesStatus: false,
    readyWhen(object) {
      expectTypeOf(object.spec.replicas).toBeNumber();
      expectTypeOf(object.status?.url).toEqualTypeOf<string | undefined>();
      return true;
    },
  });

  // @ts-expect-error It cannot be async.
  defineKind({ ...names, readyWhen: () => Promise.resolve(true) });
  // @ts-expect-error It is a condition's type, a function or "exists".
  defineKind({ ...names, readyWhen: true });
});
