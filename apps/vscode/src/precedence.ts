// Which of several definitions of one kind speaks first. It never depends on the order in which files were read.
import type { Crd, OpenApiSchema } from "@trimtab/crd/input";

/** A definition, and the path of its file. */
export interface Copy {
  readonly file: string;
  readonly crd: Crd;
}

const sizes = new WeakMap<Crd, number>();

/**
 * YAML of a kind that TypeScript defines is left out, since it is generated from that. Of the rest, the copy with the
 * most fields comes first: a CRD gains fields with time, and a checkout's dates say nothing.
 */
export function inPrecedence<Item extends Copy>(copies: readonly Item[]): Item[] {
  const isYaml = ({ file }: Copy) => /\.(ya?ml|json)$/i.test(file);
  const kindOf = ({ crd: { spec } }: Copy) => `${spec.group}/${spec.names.kind}`;
  const isInChart = ({ file }: Copy) => Number(/\/(charts?|helm)\//.test(file));
  const inCode = new Set(copies.filter((copy) => /\.m?ts$/.test(copy.file)).map(kindOf));
  return copies
    .filter((copy) => !isYaml(copy) || !inCode.has(kindOf(copy)))
    .sort(
      (a, b) => sizeOf(b.crd) - sizeOf(a.crd) || isInChart(a) - isInChart(b) || a.file.localeCompare(b.file),
    );
}

function sizeOf(crd: Crd): number {
  const size =
    sizes.get(crd) ?? crd.spec.versions.reduce((sum, { schema }) => sum + count(schema?.openAPIV3Schema), 0);
  sizes.set(crd, size);
  return size;
}

function count(schema: OpenApiSchema | boolean | undefined): number {
  if (typeof schema !== "object") return 0;
  const inner = [...Object.values(schema.properties ?? {}), schema.items, schema.additionalProperties];
  return inner.reduce((sum: number, each) => sum + count(each), 1 + (schema.enum?.length ?? 0));
}
