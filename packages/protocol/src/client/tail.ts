import type { GatewayClient } from "./client.ts";
import type { FollowOptions } from "./follow.ts";

/** As `client.follow`, but a restart is a gap only if the old gateway's last word was not heard. */
export function tail(client: GatewayClient, options: FollowOptions): () => void {
  let stoppedAt = Infinity;
  // The caller's filter may hide the operator's last word.
  const stopListening = client.follow({
    filter: { types: ["operator"] },
    recent: 1,
    onEntries(entries) {
      const last = entries.at(-1);
      stoppedAt = last?.type === "operator" && last.state === "stopped" ? last.seq : Infinity;
    },
  });
  const stopFollowing = client.follow({
    ...options,
    onGap(gap) {
      if (gap.reason === "restarted") {
        const isWhole = gap.after >= stoppedAt;
        stoppedAt = Infinity;
        if (isWhole) return;
      }
      options.onGap?.(gap);
    },
  });
  return () => {
    stopListening();
    stopFollowing();
  };
}
