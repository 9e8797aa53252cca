import { useRef, useState } from "preact/hooks";
import { useConnection } from "../../shared/connection";
import { Button } from "../../shared/controls";
import { formatCount } from "../../shared/format";
import type { PanelProps } from "../types";
import { KeywordEditor } from "./KeywordEditor";

const MAX_FILE_MEGABYTES = 5; // as in code_snapshots.py; a Jupyter server closes the connection at 10 MiB of base64
const EXPORT_FILE_NAME = "codebook.toml";

interface Outcome {
  message: string;
  notes?: string[];
  isError?: boolean;
  revision?: number; // of an import, whose outcome is hidden after a later edit or an undo
}

function readBase64(file: File) {
  return new Promise<string | null>((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(reader.error ? null : ((reader.result as string).split(",")[1] ?? ""));
    reader.readAsDataURL(file);
  });
}

function downloadText(text: string, fileName: string) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/toml" }));
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function CodebookView(panelProps: PanelProps) {
  const connection = useConnection();
  const fileInputRef = useRef<HTMLInputElement>(null);
  const [includesExamples, setIncludesExamples] = useState(false);
  const [isPending, setIsPending] = useState(false);
  const [outcome, setOutcome] = useState<Outcome | null>(null);

  const importFile = async (file: File): Promise<Outcome> => {
    const createFailure = (reason?: string) => ({ message: `Not imported. ${reason}`, isError: true });
    if (file.size > MAX_FILE_MEGABYTES * 1e6)
      return createFailure(`${file.name} is larger than ${MAX_FILE_MEGABYTES} MB.`);
    const content = await readBase64(file);
    if (content === null) return createFailure(`${file.name} cannot be read.`);
    const { result, error, revision } = await connection.sendRequest("import_codebook", {
      file_name: file.name,
      content,
    });
    if (!result) return createFailure(error?.message);
    const message = result.changed
      ? `Imported ${formatCount(result.code_count, "code")} from ${file.name}. Undo takes it back.`
      : `The model already follows ${file.name}.`;
    const heading = result.notes.length ? " These parts have no effect on this corpus:" : "";
    return { message: message + heading, notes: result.notes, revision };
  };
  const exportFile = async (): Promise<Outcome> => {
    const { result, error } = await connection.sendRequest("export_codebook", { examples: includesExamples });
    if (!result) return { message: `Not exported. ${error?.message}`, isError: true };
    downloadText(result.text, EXPORT_FILE_NAME);
    return {
      message: `Exported ${EXPORT_FILE_NAME}, ${includesExamples ? "with" : "without"} example texts.`,
      notes: result.notes,
    };
  };
  const runTransfer = async (progressMessage: string, transfer: () => Promise<Outcome>) => {
    setIsPending(true);
    setOutcome({ message: progressMessage });
    setOutcome(await transfer());
    setIsPending(false);
  };
  const handleFileChange = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
    const file = input.files?.[0];
    input.value = ""; // so that choosing the same file again, after correcting it, is a change
    if (file) runTransfer("Importing…", () => importFile(file));
  };
  const isOutcomeShown = outcome && panelProps.snapshot.revision <= (outcome.revision ?? Infinity);

  return (
    <>
      <section>
        <h3 class="kd-caption">Codebook file</h3>
        <div class="kd-filters">
          <input ref={fileInputRef} type="file" hidden accept=".toml,.csv,.tsv,.xlsx" onChange={handleFileChange} />
          <Button label="Import…" disabled={isPending} onClick={() => fileInputRef.current?.click()} />
          <span class="kd-muted">TOML, CSV or Excel, up to {MAX_FILE_MEGABYTES} MB</span>
        </div>
        <div class="kd-filters">
          <Button label="Export" disabled={isPending} onClick={() => runTransfer("Exporting…", exportFile)} />
          <label title="The full texts of the example documents, which may be confidential">
            <input type="checkbox" checked={includesExamples} onChange={() => setIncludesExamples(!includesExamples)} />{" "}
            include example texts
          </label>
        </div>
        <div class="kd-transfer-outcome" role="status">
          {isOutcomeShown && <p class={outcome.isError ? "kd-negative" : undefined}>{outcome.message}</p>}
          {isOutcomeShown && !!outcome.notes?.length && (
            <ul>
              {outcome.notes.map((note) => (
                <li>{note}</li>
              ))}
            </ul>
          )}
        </div>
      </section>
      <KeywordEditor key={panelProps.gestures.selectedTopic.id} {...panelProps} />
    </>
  );
}
