import type { TestProject } from "vitest/node";

declare module "vitest" {
  interface ProvidedContext {
    planeFolder: string;
  }
}

/** Starts the one control plane that the test files of this run share. */
export default async function setup({ vitest }: TestProject) {
  // Each of the projects calls this, one after the other.
  if (vitest.getProvidedContext().planeFolder) return undefined;
  // Only now, or each project would compile the core for this.
  const { startControlPlane } = await import("@trimtab/testing");
  const { Gadget, Site } = await import("../history/resources.ts");
  const { RESOURCES } = await import("../runtime/resources.ts");
  const plane = await startControlPlane({ crds: [...RESOURCES, Site, Gadget] });
  vitest.provide("planeFolder", plane.folder);
  return () => plane.stop();
}
