import { decodeText, EncodingError } from "@trimtab/protocol/text";
import { InputError, type Limits, readDocuments, type YamlDocument } from "@trimtab/yaml";
import type { SourceObject } from "../finding/index.ts";
import { describe, isObject } from "./json.ts";
import { templateErrorIn } from "./template.ts";

/** The size of the largest file. The API server takes no object above 3 MiB. */
export const LARGEST_INPUT_BYTES = 16 * 2 ** 20;

// The largest CRDs have about 70,000 tokens and 10,000 values in each MiB.
const LIMITS: Limits = {
  length: LARGEST_INPUT_BYTES,
  tokens: 5_000_000,
  values: 500_000,
  expandedLength: 2 * LARGEST_INPUT_BYTES,
};

/**
 * The objects of a YAML or JSON file, in order. A list stands for its items.
 *
 * @throws InputError with the line and the column
 */
export function readObjects(content: string | Uint8Array): SourceObject[] {
  if (content.length > LARGEST_INPUT_BYTES) {
    throw new InputError(`It passes the limit of ${LARGEST_INPUT_BYTES / 2 ** 20} MiB. Split it`, undefined);
  }
  const text = textOf(content);
  try {
    return readDocuments(text, LIMITS).flatMap(objectsOf);
  } catch (error) {
    throw (error instanceof InputError && templateErrorIn(text, error)) || error;
  }
}

/**
 * The text of a file.
 *
 * @throws InputError
 */
export function textOf(content: string | Uint8Array): string {
  try {
    return typeof content === "string" ? content : decodeText(content);
  } catch (error) {
    throw error instanceof EncodingError ? new InputError(error.message, error) : error;
  }
}

function objectsOf(document: YamlDocument): SourceObject[] {
  const { value } = document;
  if (!isObject(value)) {
    const advice = Array.isArray(value)
      ? "Put a line of --- between objects, or make them the items of a List"
      : "An object has apiVersion, kind and metadata";
    throw new InputError(`Expected an object, not ${describe(value)}. ${advice}`, document.locate([]));
  }
  // As to kubectl, the kind may also be that of the API's own lists, such as CustomResourceDefinitionList.
  const { kind, items } = value;
  const isList =
    typeof kind === "string" && kind.endsWith("List") && (Array.isArray(items) || items === null);
  if (!isList) return [{ ...document, value }];

  const implied = kind === "List" ? {} : { apiVersion: value.apiVersion, kind: kind.replace(/List$/, "") };
  return (items ?? []).flatMap((item: unknown, index) =>
    objectsOf({
      value: isObject(item) ? { ...implied, ...item } : item,
      locate: (path, atKey) => document.locate(["items", index, ...path], atKey),
      integerAt: (path) => document.integerAt(["items", index, ...path]),
    }),
  );
}
