// Resource quantities, such as `500m` and `2Gi`.
import { box, fail, order, Undecided, type Box, type Quantity } from "../value.ts";
import type { Overloads } from "./overloads.ts";

type Amount = Box<"quantity">;

const ONE = 1_000_000_000n;
const LARGEST = (2n ** 63n - 1n) * ONE;
const MAX_EXPONENT = 1000;
const SYNTAX = /^([-+]?)(\d*)(?:\.(\d*))?(?:([KMGTPE])i|[eE]([-+]?\d+)|([numkMGTPE]))?$/;

function parse(text: string): Quantity | undefined {
  const match = text ? SYNTAX.exec(text) : null;
  if (!match) return undefined;
  const [, sign, whole = "", fraction = "", binary, power, decimal = " "] = match;
  const exponent = (power ? Number(power) : 3 * ("num kMGTPE".indexOf(decimal) - 3)) - fraction.length;
  if (Math.abs(exponent) > MAX_EXPONENT)
    throw new Undecided(`a quantity has an exponent of over ${MAX_EXPONENT}`);

  const shift = binary ? 10 * ("KMGTPE".indexOf(binary) + 1) : 0;
  const scaled = (BigInt(whole + fraction) * ONE * 10n ** BigInt(Math.max(exponent, 0))) << BigInt(shift);
  const divisor = 10n ** BigInt(Math.max(-exponent, 0));
  // Kubernetes rounds up to a billionth, and caps the binary suffixes.
  const exact = (scaled + divisor - 1n) / divisor;
  const nanos = binary && exact > LARGEST ? LARGEST : exact;
  // It holds a quantity as an integer only if it can tell from the count of digits that this is safe.
  const digits = whole.replace(/^0+/, "").length || 1;
  const isInteger = exponent >= 0 && digits + fraction.length <= (binary ? 14 - (shift * 3) / 10 : 18);
  return { nanos: sign === "-" ? -nanos : nanos, isInteger };
}

const isInteger = ({ value }: Amount) =>
  value.isInteger && value.nanos <= LARGEST && value.nanos >= -LARGEST - ONE;
const sum = (sign: bigint) => (a: Amount, b: Amount | bigint) => {
  const other = typeof b === "bigint" ? { nanos: b * ONE, isInteger: true } : b.value;
  return box("quantity", {
    nanos: a.value.nanos + sign * other.nanos,
    isInteger: a.value.isInteger && other.isInteger,
  });
};

/** Kubernetes' `quantity` library. */
export const QUANTITIES: Overloads = {
  "isQuantity(string)": (text: string) => parse(text) !== undefined,
  "quantity(string)": (text: string) =>
    box("quantity", parse(text) ?? fail(`${JSON.stringify(text)} is not a quantity`)),
  "sign(quantity)": ({ value }: Amount) => BigInt(order(value.nanos, 0n)),
  ".isInteger(quantity)": isInteger,
  ".asInteger(quantity)": (amount: Amount) =>
    isInteger(amount) ? amount.value.nanos / ONE : fail("cannot convert value to integer"),
  ".asApproximateFloat(quantity)": ({ value }: Amount) => Number(`${value.nanos}e-9`),
  ".add(quantity,quantity)": sum(1n),
  ".add(quantity,int)": sum(1n),
  ".sub(quantity,quantity)": sum(-1n),
  ".sub(quantity,int)": sum(-1n),
  ".isLessThan(quantity,quantity)": (a: Amount, b: Amount) => a.value.nanos < b.value.nanos,
  ".isGreaterThan(quantity,quantity)": (a: Amount, b: Amount) => a.value.nanos > b.value.nanos,
  ".compareTo(quantity,quantity)": (a: Amount, b: Amount) => BigInt(order(a.value.nanos, b.value.nanos)),
};
