// `trimtab/schemas`: the built-in types that CRDs embed, each as a Zod schema and a type of the same name.
// It is an entry of its own because it makes about a thousand schemas when it is loaded.
export * from "./built-in.ts";
export type { ObjectSchema } from "./object.ts";
