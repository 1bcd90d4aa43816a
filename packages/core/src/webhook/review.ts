// The API server's questions, parsed once.
import { z } from "zod";
import { parseJson } from "../client/wire.ts";
import { isJsonObject, type JsonObject } from "../json/value.ts";
import type { KubeObject } from "../resource/kind.ts";

/** A request that is no review. The server answers it with 400. */
export class MalformedReview extends Error {}

// Custom, so that the object is neither copied nor stripped.
const object = z.custom<KubeObject>((value) => isJsonObject(value) && isJsonObject(value.metadata), {
  message: "Expected an object with metadata",
});

// Server-side apply may have taken even the metadata, and the API server still wants some in the answer.
const partial = z
  .custom<JsonObject>(isJsonObject, { message: "Expected an object" })
  .transform((value): unknown => Object.assign(value, { metadata: value.metadata ?? {} }))
  .pipe(object);

const ADMISSION = z.object({
  apiVersion: z.literal("admission.k8s.io/v1"),
  request: z.object({
    uid: z.string().max(128),
    operation: z.enum(["CREATE", "UPDATE", "DELETE"]),
    name: z.string().optional(),
    namespace: z.string().optional(),
    userInfo: z.object({ username: z.string().default(""), groups: z.array(z.string()).default([]) }),
    object: object.nullish(),
    oldObject: object.nullish(),
    dryRun: z.boolean().default(false),
  }),
});

const CONVERSION = z.object({
  apiVersion: z.literal("apiextensions.k8s.io/v1"),
  request: z.object({ uid: z.string().max(128), desiredAPIVersion: z.string(), objects: z.array(partial) }),
});

/** What an admission webhook is asked. For a deletion, `object` is the stored one. */
export type AdmissionRequest = z.infer<typeof ADMISSION>["request"] & { object: KubeObject };

/** What a conversion webhook is asked. */
export type ConversionRequest = z.infer<typeof CONVERSION>["request"];

/** @throws MalformedReview */
export function parseAdmission(text: string): AdmissionRequest {
  const { request } = parse(ADMISSION, text, "an AdmissionReview");
  const object = request.object ?? request.oldObject;
  if (!object) throw new MalformedReview("The AdmissionReview has neither an object nor an old object.");
  return Object.assign(request, { object });
}

/** @throws MalformedReview */
export function parseConversion(text: string): ConversionRequest {
  return parse(CONVERSION, text, "a ConversionReview").request;
}

/** The text of an answer to an AdmissionReview. */
export function admissionReview(response: object): string {
  return JSON.stringify({ apiVersion: "admission.k8s.io/v1", kind: "AdmissionReview", response });
}

function parse<T>(schema: z.ZodType<T>, text: string, what: string): T {
  const json = parseJson(text);
  if (json === undefined) throw new MalformedReview(`The body is not JSON. Send ${what}.`);
  const { data, error } = schema.safeParse(json);
  if (data) return data;
  const [issue] = error?.issues ?? [];
  throw new MalformedReview(`The body is not ${what}: ${issue?.path.join(".")}: ${issue?.message}.`);
}
