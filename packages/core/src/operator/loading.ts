// The `trimtab` command evaluates a module to learn of its operator. If that module starts it, as a main.ts
// does, it would work on whichever cluster the user's kubeconfig names.

// Global, since the module may import another copy of Trimtab than the command's.
const LOADING = Symbol.for("trimtab.loading");

/** Loads a module, while no operator can be started. */
export async function withoutStarting<T>(load: () => Promise<T>): Promise<T> {
  Reflect.set(globalThis, LOADING, true);
  try {
    return await load();
  } finally {
    Reflect.deleteProperty(globalThis, LOADING);
  }
}

/** Refuses to start an operator within {@link withoutStarting}. */
export function checkMayStart(operator: string): void {
  if (!Reflect.has(globalThis, LOADING)) return;
  throw new Error(
    `The ${operator} operator was not started, because the trimtab command is only loading its module. ` +
      "Make it the module's default export, and call run() in another file, such as src/main.ts.",
  );
}
