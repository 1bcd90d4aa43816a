import { ApiError } from "@trimtab/core";

/** The answer to a call, or `undefined` if the caller may not make it. */
export async function ifAllowed<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof ApiError && error.code === 403) return undefined;
    throw error;
  }
}
