// Which gateway to watch.
import type { GatewayAddress } from "@trimtab/protocol";
import type { LocalGateway } from "@trimtab/protocol/announce";
import { inWorkspace } from "./paths.ts";

/** The relay to the operator in a context of the kubeconfig. */
export interface RelayTarget extends GatewayAddress {
  readonly context: string;
}

/** A gateway that was found on this machine, a relay, or one whose address the user typed. */
export type Target = LocalGateway | RelayTarget | GatewayAddress;

/** Whether the user typed its address and its token. */
export function isTyped(target: Target): boolean {
  return !isLocal(target) && !("context" in target);
}

/** Whether it was found on this machine. */
export function isLocal(target: Target): target is LocalGateway {
  return "pid" in target;
}

/** Whether a local operator runs in one of the workspace's folders. */
export function isOwn({ cwd }: LocalGateway, folders: readonly string[]): boolean {
  return inWorkspace(cwd, folders) !== undefined;
}

/** Whether two announcements are of one operator, which may have restarted between them. */
export function isSameOperator(a: LocalGateway, b: LocalGateway): boolean {
  return a.operator === b.operator && a.cwd === b.cwd;
}

/**
 * The gateway to turn to unasked, if any: the workspace's only one, or else the machine's only one. `current` is
 * left only for the workspace's own, so that a restart is waited out.
 */
export function chooseGateway(
  running: readonly LocalGateway[],
  folders: readonly string[],
  current?: LocalGateway,
): LocalGateway | undefined {
  const own = running.filter((gateway) => isOwn(gateway, folders));
  if (current && own.some((gateway) => isSameOperator(gateway, current))) return undefined;
  const candidates = own.length > 0 || current ? own : running;
  return candidates.length === 1 ? candidates[0] : undefined;
}

/** A typed address in the one spelling that its token is kept under. What `trimtab open` prints has a token too. */
export function parseAddress(text: string): { url: string; token: string | undefined } | undefined {
  const typed = text.trim();
  if (!/^https?:\/\//i.test(typed) || !URL.canParse(typed)) return undefined;
  const { origin, pathname, hash, username, password } = new URL(typed);
  if (username || password) return undefined;
  const token = new URLSearchParams(hash.slice(1)).get("token") || undefined;
  return { url: origin + pathname.replace(/\/$/, ""), token };
}

/** Whether a token would cross a network unencrypted. */
export function isExposed(url: string): boolean {
  const { protocol, hostname } = new URL(url);
  return protocol === "http:" && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}
