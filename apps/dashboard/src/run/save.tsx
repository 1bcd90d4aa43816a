import { saveRecord, testSourceFor, type RunRecord } from "@trimtab/protocol";
import { Download, FlaskConical, X } from "lucide-react";
import { useId, useState } from "react";
import { fileStem } from "../parts/format.ts";

/** "Save as test" and "Download record". */
export function SaveButtons({ record }: { record: RunRecord }) {
  const [isOpen, setOpen] = useState(false);
  const heading = useId();
  const stem = fileStem(record.run.object.kind, record.run.object.name, record.run.id);
  const [recordFile, testFile] = [`${stem}.record.json`, `${stem}.test.ts`];
  const downloadRecord = (): void => download(recordFile, saveRecord(record));
  const test = isOpen
    ? testSourceFor({ record, recordPath: recordFile, operatorPath: "../src/operator.ts" })
    : "";
  return (
    <>
      <button onClick={() => setOpen(true)}>
        <FlaskConical aria-hidden />
        Save as test
      </button>
      <button onClick={downloadRecord}>
        <Download aria-hidden />
        Download record
      </button>
      {isOpen && (
        <dialog ref={show} aria-labelledby={heading} onClose={() => setOpen(false)}>
          <div className="title-row">
            <h2 id={heading}>Save as test</h2>
            <button
              className="icon"
              aria-label="Close"
              onClick={({ currentTarget }) => currentTarget.closest("dialog")?.close()}
            >
              <X aria-hidden />
            </button>
          </div>
          <p>
            Put both files into your project’s <code>test</code> folder. The test runs today’s handler on what
            this run saw, with no cluster.
          </p>
          <pre className="card code" tabIndex={0}>
            {test}
          </pre>
          <div className="actions">
            <button className="primary" onClick={() => download(testFile, test)}>
              <Download aria-hidden />
              Download the test
            </button>
            <button onClick={downloadRecord}>
              <Download aria-hidden />
              Download its record
            </button>
          </div>
        </dialog>
      )}
    </>
  );
}

function show(dialog: HTMLDialogElement | null): void {
  if (dialog && !dialog.open) dialog.showModal();
}

function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
