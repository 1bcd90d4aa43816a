const SWITCHES = ["LOG_TOKENS", "LOG_STREAM"];

/** Runs the `yaml` library, which prints all that it reads, credentials too, if one of two variables is set. */
export function quietly<T>(read: () => T): T {
  const { env = {} } = (globalThis as { process?: { env: Record<string, unknown> } }).process ?? {};
  const set = SWITCHES.filter((name) => env[name]).map((name) => [name, env[name]] as const);
  for (const [name] of set) env[name] = "";
  try {
    return read();
  } finally {
    for (const [name, value] of set) env[name] = value;
  }
}
