// Manifests and defaults, checked offline as the API server would check them.
export { checkDefault } from "./default.ts";
export { validateManifest, type ValidateOptions, type Validation } from "./manifest.ts";
export { asRoot, checkValue } from "./value.ts";
