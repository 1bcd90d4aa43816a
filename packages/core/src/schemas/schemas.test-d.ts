import { expectTypeOf, test } from "vitest";
import { z } from "zod";
import type * as kinds from "../kinds/index.ts";
import { k8s } from "../resource/k8s.ts";
import type { BodyOf, ObjectOf } from "../resource/kind.ts";
import { defineResource } from "../resource/resource.ts";
import { Container, ContainerPort, JobTemplateSpec, LabelSelector, PodSpec } from "./index.ts";
import { PersistentVolumeClaimSpec, PodTemplateSpec, ResourceRequirements, ServiceSpec } from "./index.ts";

export const App = defineResource({
  group: "example.com",
  version: "v1",
  kind: "App",
  spec: z.object({
    template: PodTemplateSpec,
    job: JobTemplateSpec.optional(),
    claim: PersistentVolumeClaimSpec.default({ accessModes: ["ReadWriteOnce"] }),
    resources: ResourceRequirements.prefault({}),
    selector: LabelSelector,
    service: ServiceSpec,
    ports: z.array(ContainerPort).check(k8s.keyedBy("containerPort", "protocol")),
  }),
});
type Spec = ObjectOf<typeof App>["spec"];
type Given = Partial<NonNullable<BodyOf<typeof App>["spec"]>>;
declare const spec: Spec;
declare function apply<K extends typeof App | (typeof kinds)[keyof typeof kinds]>(
  kind: K,
  body: BodyOf<K>,
): void;
declare const built: typeof kinds;

test("a parsed field goes into the body of a built-in kind", () => {
  const { template, selector, resources, ports, claim, job, service } = spec;
  apply(built.Deployment, { spec: { selector, template } });
  apply(built.StatefulSet, { spec: { template, volumeClaimTemplates: [{ spec: claim }] } });
  apply(built.Job, { ...job });
  apply(built.CronJob, { spec: { jobTemplate: job } });
  apply(built.PersistentVolumeClaim, { spec: claim });
  apply(built.Service, { spec: service });
  apply(built.Pod, { spec: { containers: [{ name: "web", resources, ports }] } });
});

test("a part of a built-in object goes into a field, sent or parsed", () => {
  type Parts = {
    template: kinds.PodTemplateSpec;
    job: kinds.CronJobSpec["jobTemplate"];
    claim: kinds.PersistentVolumeClaimSpec;
    resources: kinds.ResourceRequirements;
    selector: kinds.LabelSelector;
    service: kinds.ServiceSpec;
  };
  expectTypeOf<Parts>().toExtend<Given>();
  expectTypeOf<Parts>().toExtend<Omit<Spec, "ports">>();
});

test("each schema parses to the type of the same name", () => {
  expectTypeOf<z.output<typeof Container>>().toEqualTypeOf<Container>();
  expectTypeOf<z.input<typeof PodTemplateSpec>>().toEqualTypeOf<PodTemplateSpec>();
  expectTypeOf<Spec["ports"][number]["protocol"]>().toEqualTypeOf<"SCTP" | "TCP" | "UDP">();
});

test("a misspelt field or value does not compile", () => {
  const given = (fields: Given) => fields;
  // @ts-expect-error The field is `template`.
  given({ job: { spec: { template: {}, tempalte: {} } } });
  // @ts-expect-error The field is `image`.
  given({ template: { spec: { containers: [{ name: "web", imgae: "nginx" }] } } });
  // @ts-expect-error The value is "Always".
  given({ template: { spec: { containers: [{ name: "web", imagePullPolicy: "always" }] } } });
  // @ts-expect-error The field is `limits`.
  ResourceRequirements.default({ limit: { cpu: 1 } });
});

test("a schema can be reshaped", () => {
  const sidecar = Container.pick({ name: true, image: true }).extend({ enabled: z.boolean() });
  expectTypeOf(sidecar.parse({})).toEqualTypeOf<{ name: string; image?: string; enabled: boolean }>();
  expectTypeOf(PodSpec.partial().parse({}).containers).toEqualTypeOf<Container[] | undefined>();
  expectTypeOf(PodSpec.shape.containers.max(3).parse([])).toEqualTypeOf<Container[]>();
  expectTypeOf(Container.shape.name.max(20).parse("")).toBeString();
});
