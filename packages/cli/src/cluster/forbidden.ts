import { isForbidden } from "@trimtab/core/client";

/** The answer to a call, or `undefined` if the caller may not make it. */
export async function ifAllowed<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (isForbidden(error)) return undefined;
    throw error;
  }
}
