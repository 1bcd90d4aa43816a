// Objects that someone has paused, and the causes that have piled up for them.
import type { Cause, SubjectRef } from "@trimtab/protocol/record";
import { keyOf } from "../cache/key.ts";
import type { ControllerHooks } from "../controller/hooks.ts";
import type { Loop } from "../controller/loop.ts";
import { endJob } from "../queue/queue.ts";
import { mergeCause } from "../queue/cause.ts";

/** Lets a plugin pause and resume a controller's objects. */
export function pauses(loop: Loop): ControllerHooks {
  const { events } = loop.host;
  const paused = new Map<string, { subject: SubjectRef; causes: Cause[] }>();
  return {
    act(type, object) {
      const key = keyOf(object);
      const entry = paused.get(key);
      if (type === "pause" && !entry) {
        const subject = loop.subjectOf(key, object.metadata.uid);
        paused.set(key, { subject, causes: [] });
        events.emit({ type: "object", state: "paused", ...subject });
      } else if (type === "resume" && entry) {
        paused.delete(key);
        events.emit({ type: "object", state: "resumed", ...entry.subject });
        for (const cause of entry.causes) loop.queue.add(key, cause);
      }
    },
    // A namesake inherits no pause.
    forgot: (key) => paused.delete(key),
    intercept(job) {
      const entry = paused.get(job.key);
      // A run that is asked for by hand goes ahead.
      if (!entry || job.causes.some(({ type }) => type === "manual")) return false;
      for (const cause of job.causes) {
        const { object: changed, paths } = cause;
        mergeCause(entry.causes, cause);
        events.emit({
          type: "ignored",
          ...entry.subject,
          reason: "paused",
          ...(changed && { changed }),
          ...(paths && { paths }),
        });
      }
      endJob(job);
      return true;
    },
  };
}
