import { attachControlPlane } from "@trimtab/testing";
import { inject } from "vitest";

/** The control plane that all test files share. A test that restarts the API server should start its own. */
export const plane = await attachControlPlane(inject("planeFolder"));
