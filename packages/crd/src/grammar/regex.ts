import { RE2JS, RE2JSException } from "re2js";

const MAX_CACHED = 2000;
const cache = new Map<string, RE2JS | undefined>();

/** The pattern as Go reads it, which matches in linear time, or `undefined` if Go refuses it. */
export function regexOf(pattern: string): RE2JS | undefined {
  if (!cache.has(pattern)) {
    if (cache.size >= MAX_CACHED) cache.clear();
    try {
      cache.set(pattern, RE2JS.compile(pattern));
    } catch (error) {
      if (!(error instanceof RE2JSException)) throw error;
      cache.set(pattern, undefined);
    }
  }
  return cache.get(pattern);
}
