import type { Value } from "../value.ts";

/**
 * Functions by signature: `size(string)` is a function, `.size(string)` a method whose receiver is the first
 * argument, and `+(int,int)` an operator. `dyn` takes any type. The signature vouches for the parameters' types.
 */
export type Overloads = Record<string, (...args: never[]) => Value>;
