import type { GatewayClient } from "./client.ts";
import type { FollowOptions } from "./follow.ts";

/** As `client.follow`, but a restart is a gap only if the old gateway's last word was not heard. */
export function tail(client: GatewayClient, options: FollowOptions): () => void {
  let stoppedAt = Infinity;
  let stoppedBeforeRestart = Infinity;
  // The caller's filter may hide the operator's last word. This is answered first, so it hears of a restart first.
  const stopListening = client.follow({
    filter: { types: ["operator"] },
    recent: 1,
    onEntries(entries) {
      const last = entries.at(-1);
      const isLastWord = last?.type === "operator" && (last.state === "stopped" || last.crash);
      stoppedAt = isLastWord ? last.seq : Infinity;
    },
    onGap({ reason }) {
      if (reason === "restarted") [stoppedBeforeRestart, stoppedAt] = [stoppedAt, Infinity];
    },
  });
  const stopFollowing = client.follow({
    ...options,
    onGap(gap) {
      if (gap.reason === "restarted") {
        const isWhole = gap.after >= stoppedBeforeRestart;
        stoppedBeforeRestart = Infinity;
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
