// The operators and functions that rules may use.
import { fail, typeOf, type Value } from "../value.ts";
import { LISTS } from "./lists.ts";
import { NETWORK } from "./network.ts";
import { QUANTITIES } from "./quantity.ts";
import { SEMVERS } from "./semver.ts";
import { STANDARD } from "./standard.ts";
import { STRINGS } from "./strings.ts";
import { TIMES } from "./time.ts";

const functions = new Map<string, { types: string[]; body: (...args: never[]) => Value }[]>();

for (const library of [STANDARD, STRINGS, LISTS, TIMES, NETWORK, QUANTITIES, SEMVERS]) {
  for (const [signature, body] of Object.entries(library)) {
    const [name = "", ...types] = signature.split(/[(,)]/).filter(Boolean);
    functions.set(name, [...(functions.get(name) ?? []), { types, body }]);
  }
}

/** Whether there is a function or operator of that name. A method's name begins with a dot. */
export const isFunction = (name: string) => functions.has(name);

/** Calls the overload that fits the arguments. */
export function call(name: string, args: Value[]): Value {
  const given = args.map(typeOf);
  const overload = functions
    .get(name)
    ?.find(
      ({ types }) =>
        types.length === given.length && types.every((type, at) => type === "dyn" || type === given[at]),
    );
  return overload
    ? overload.body(...(args as never[]))
    : fail(`no such overload: ${name}(${given.join(", ")})`);
}
