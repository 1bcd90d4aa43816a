import { startControlPlane } from "@trimtab/testing";
import type { TestProject } from "vitest/node";
import { Gadget, Site } from "../history/resources.ts";
import { RESOURCES } from "../runtime/resources.ts";

declare module "vitest" {
  interface ProvidedContext {
    planeFolder: string;
  }
}

/** Starts the one control plane that the test files of this run share. */
export default async function setup({ vitest }: TestProject) {
  // Each of the projects calls this, one after the other.
  if (vitest.getProvidedContext().planeFolder) return undefined;
  const plane = await startControlPlane({ crds: [...RESOURCES, Site, Gadget] });
  vitest.provide("planeFolder", plane.folder);
  return () => plane.stop();
}
