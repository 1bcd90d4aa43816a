/** Whether a path such as `spec.ports[0].tls` is the listed one, or lies below it. */
export function isWithin(path: string, listed: string): boolean {
  return path === listed || path.startsWith(`${listed}.`) || path.startsWith(`${listed}[`);
}
