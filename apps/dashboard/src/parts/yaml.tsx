import { lazy, Suspense } from "react";
import type { YamlProps } from "./yaml-lines.tsx";

const YamlLines = lazy(() => import("./yaml-lines.tsx"));

/** Fetches the code for YAML ahead of need, so that it is there even when the operator has since stopped. */
export function preloadYaml(): void {
  import("./yaml-lines.tsx").catch(() => undefined);
}

/** A value as YAML, or a write as a diff of it. */
export function Yaml(props: YamlProps) {
  return (
    <Suspense fallback={<p className="aside">…</p>}>
      <YamlLines {...props} />
    </Suspense>
  );
}
