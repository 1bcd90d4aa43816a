// A record or a plan from a file. It is read in the browser, and sent nowhere.
import { LARGEST_PLAN_BYTES, loadSaved, saveRecord, type RunRecord, type Saved } from "@trimtab/protocol";
import { FileJson, FolderOpen, TriangleAlert } from "lucide-react";
import { useEffect, useRef } from "react";
import { useSource, useTitle } from "../live/hooks.ts";
import { storage } from "../live/session.ts";
import { signal } from "../live/signal.ts";
import { Notice } from "../parts/layout.tsx";
import { LazyPlan } from "../plan/lazy.tsx";
import type { Query } from "../route.ts";
import { RecordView } from "./record-view.tsx";

type Opened = Saved | { readonly problem: string } | undefined;

const OPEN = "Open a saved record or plan";
const KEY = "trimtab-record";
const stored = storage()?.getItem(KEY);
const opened = signal<Opened>(stored ? read(stored) : undefined);

/** The record or the plan that was opened, or how to open one. */
export function SavedView({ query }: { query: Query }) {
  const current = useSource(opened);
  if (current && "record" in current) return <SavedRecord record={current.record} />;
  if (current && "plan" in current)
    return <LazyPlan key={current.plan.time} plan={current.plan} view="record" query={query} />;
  return <Invitation problem={current?.problem} />;
}

function SavedRecord({ record }: { record: RunRecord }) {
  useTitle("Saved record");
  return (
    <div className="page reading" tabIndex={-1}>
      <p className="state plain">
        <FileJson aria-hidden />A saved record of the {record.operator} operator
      </p>
      <RecordView key={record.run.id} record={record} />
    </div>
  );
}

function Invitation({ problem }: { problem: string | undefined }) {
  useTitle("Saved file");
  return (
    <Notice icon={problem ? TriangleAlert : FileJson} title={problem ? "The file cannot be opened" : OPEN}>
      {problem && <p>{problem}</p>}
      <p>
        Drop a file from “Download record”, <code>trimtab record --out</code> or{" "}
        <code>trimtab plan --json</code> onto this page. It stays in your browser.
      </p>
      <OpenRecordButton label="Choose a file" />
    </Notice>
  );
}

/** Asks for a record's or a plan's file. */
export function OpenRecordButton({ label }: { label?: string }) {
  const input = useRef<HTMLInputElement>(null);
  const name = label ? undefined : OPEN;
  return (
    <>
      <button
        className={label ? "primary" : "icon"}
        aria-label={name}
        title={name}
        onClick={() => input.current?.click()}
      >
        <FolderOpen aria-hidden />
        {label}
      </button>
      <input
        ref={input}
        type="file"
        accept=".json"
        hidden
        onChange={({ target }) => void open(target.files?.[0]).then(() => (target.value = ""))}
      />
    </>
  );
}

/** Opens a file that is dropped anywhere on the page. */
export function useDroppedRecords(): void {
  useEffect(() => {
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (event.type === "drop") void open(event.dataTransfer.files[0]);
    };
    const listening = new AbortController();
    for (const type of ["dragover", "drop"] as const) addEventListener(type, onDrag, listening);
    return () => listening.abort();
  }, []);
}

async function open(file: File | undefined): Promise<void> {
  if (!file) return;
  storage()?.removeItem(KEY);
  try {
    // One byte too many is enough to have it refused.
    const bytes = new Uint8Array(await file.slice(0, LARGEST_PLAN_BYTES + 1).arrayBuffer());
    opened.set(read(bytes));
  } catch {
    opened.set({ problem: `${file.name} cannot be read. Is it a folder?` });
  }
  location.hash = "#/record";
  keep(opened.get());
}

function keep(current: Opened): void {
  try {
    if (current && "record" in current) storage()?.setItem(KEY, saveRecord(current.record));
    if (current && "plan" in current) storage()?.setItem(KEY, JSON.stringify(current.plan));
  } catch {
    // It is too large for the browser to keep, so after a reload the page asks for it again.
  }
}

function read(content: string | Uint8Array): Opened {
  try {
    return loadSaved(content);
  } catch (error) {
    return { problem: (error as Error).message };
  }
}
