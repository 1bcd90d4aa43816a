import { expectTypeOf, test } from "vitest";
import type { Crd } from "../resource/crd.ts";
import type { BodyOf, Kind, ObjectMeta, ObjectOf } from "../resource/kind.ts";
import type * as kinds from "./index.ts";
import type { ConfigMap, Container, CoreEvent, CustomResourceDefinition, Deployment } from "./index.ts";
import type { Event, Lease, NetworkPolicyIngressRule, Pod, ServicePort } from "./index.ts";

test("each descriptor is a kind whose objects have the type of the same name", () => {
  expectTypeOf<(typeof kinds)[keyof typeof kinds]>().toExtend<Kind>();
  expectTypeOf<ObjectOf<typeof Deployment>>().toEqualTypeOf<Deployment>();
  expectTypeOf<Deployment["metadata"]>().toEqualTypeOf<ObjectMeta>();
});

test("apiVersion and kind are literals that tell the two Events apart", () => {
  expectTypeOf<(typeof Event)["apiVersion"]>().toEqualTypeOf<"events.k8s.io/v1">();
  expectTypeOf<(typeof CoreEvent)["apiVersion"]>().toEqualTypeOf<"v1">();
  expectTypeOf<(typeof CoreEvent)["kind"]>().toEqualTypeOf<"Event">();
});

test("fields have the names and types of the wire", () => {
  type Version = CustomResourceDefinition["spec"]["versions"][number];
  type Schema = NonNullable<NonNullable<Version["schema"]>["openAPIV3Schema"]>;
  expectTypeOf<keyof NetworkPolicyIngressRule>().toEqualTypeOf<"from" | "ports">();
  expectTypeOf<"$ref" | "$schema" | "enum" | "default" | "x-kubernetes-list-type">().toExtend<keyof Schema>();
  expectTypeOf<Schema["default"]>().toBeUnknown();
  expectTypeOf<NonNullable<Lease["spec"]>["renewTime"]>().toEqualTypeOf<string | undefined>();
  expectTypeOf<NonNullable<Pod["status"]>["startTime"]>().toEqualTypeOf<string | undefined>();
  expectTypeOf<ServicePort["targetPort"]>().toEqualTypeOf<string | number | undefined>();
  expectTypeOf<ConfigMap["data"]>().toEqualTypeOf<Record<string, string> | undefined>();
});

test("a body may hold any part of an object, but nothing foreign", () => {
  type Body = BodyOf<typeof Deployment>;
  expectTypeOf<{ spec: { replicas: 2 } }>().toExtend<Body>();
  expectTypeOf<Deployment>().toExtend<Body>();
  expectTypeOf<{ spec: { template: { spec: { containers: readonly Container[] } } } }>().toExtend<Body>();
  expectTypeOf<{ spec: { containers: [{ resources: { limits: { cpu: 1 } } }] } }>().toExtend<
    BodyOf<typeof Pod>
  >();
  expectTypeOf<{ spec: { replicas: "2" } }>().not.toExtend<Body>();
  expectTypeOf<{ kind: "Pod" }>().not.toExtend<Body>();
});

test("a resource's CRD can be applied as it is", () => {
  expectTypeOf<Crd>().toExtend<BodyOf<typeof CustomResourceDefinition>>();
});

test("a field knows its enum, in an object, a part and a body", () => {
  type Strategy = NonNullable<kinds.StatefulSetSpec["updateStrategy"]>;
  type Peer = NonNullable<NetworkPolicyIngressRule["from"]>[number];
  type Requirement = NonNullable<NonNullable<Peer["podSelector"]>["matchExpressions"]>[number];
  expectTypeOf<Strategy["type"]>().toEqualTypeOf<"OnDelete" | "RollingUpdate" | undefined>();
  expectTypeOf<Container["imagePullPolicy"]>().toEqualTypeOf<
    "Always" | "IfNotPresent" | "Never" | undefined
  >();
  expectTypeOf<kinds.EndpointSlice["addressType"]>().toEqualTypeOf<"FQDN" | "IPv4" | "IPv6">();
  expectTypeOf<Requirement["operator"]>().toEqualTypeOf<"DoesNotExist" | "Exists" | "In" | "NotIn">();
  expectTypeOf<"Runing">().not.toExtend<NonNullable<Pod["status"]>["phase"]>();

  type Set = BodyOf<typeof kinds.StatefulSet>;
  expectTypeOf<{ spec: { updateStrategy: { type: "OnDelete" } } }>().toExtend<Set>();
  expectTypeOf<{ spec: { updateStrategy: { type: "Ondelete" } } }>().not.toExtend<Set>();
  type Claim = BodyOf<typeof kinds.PersistentVolumeClaim>;
  expectTypeOf<{ spec: { accessModes: ["ReadWriteOnce"] } }>().toExtend<Claim>();
  expectTypeOf<{ spec: { accessModes: ["RWO"] } }>().not.toExtend<Claim>();
});

test("each part has the enums that it has inside a kind", () => {
  type Spec = NonNullable<Pod["spec"]>;
  expectTypeOf<kinds.PodSpec>().toEqualTypeOf<Spec>();
  expectTypeOf<Container>().toEqualTypeOf<Spec["containers"][number]>();
  expectTypeOf<kinds.Volume>().toEqualTypeOf<NonNullable<Spec["volumes"]>[number]>();
});
