import { useState } from "preact/hooks";
import { useConnection } from "./connection";
import { Button } from "./controls";
import { formatCount } from "./format";
import type { JournalEntry, LiveSnapshot } from "./protocol";

/** The journal entry offered for restoring and, on request, all entries including dismissed ones. */
export function JournalBanner({ snapshot: { offer, earlier, restoring } }: { snapshot: LiveSnapshot }) {
  const connection = useConnection();
  const [isListOpen, setIsListOpen] = useState(false);
  if (restoring !== null) {
    return (
      <div class="kd-banner">
        <span>Restoring your work…</span>
        <progress value={restoring} aria-label="Progress" />
        <Button label="Cancel" onClick={() => connection.sendNotification("control", { action: "pause" })} />
      </div>
    );
  }
  const answerOffer = ({ key }: JournalEntry, restore: boolean) => {
    setIsListOpen(false);
    connection.sendNotification("answer_offer", { key, restore });
  };
  const entries = isListOpen ? earlier : offer ? [offer] : [];
  const hiddenCount = earlier.length - entries.length;
  return (
    <>
      {entries.map((entry) => (
        <div class="kd-banner" key={entry.key}>
          <span>{describeEntry(entry)}</span>
          {entry.restorable && <Button label="Restore" primary onClick={() => answerOffer(entry, true)} />}
          {entry.key === offer?.key && <Button label="Dismiss" onClick={() => answerOffer(entry, false)} />}
        </div>
      ))}
      {earlier.length > 0 && (hiddenCount > 0 || isListOpen) && (
        <button
          class="kd-journal-toggle kd-muted"
          aria-expanded={isListOpen}
          onClick={() => setIsListOpen(!isListOpen)}
        >
          {isListOpen ? "Hide earlier work" : `Show earlier work (${hiddenCount})`}
        </button>
      )}
    </>
  );
}

function describeEntry({ model, notebook, edits, sweeps, written, labels, restorable }: JournalEntry) {
  const time = new Date(written * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const summary = `${model}${notebook ? ` in ${notebook}` : ""}, ${time}: ${formatCount(edits, "edit")}, ${sweeps}.`;
  const list = labels.length ? ` ${labels.length < edits ? "The last edits" : "Edits"}: ${labels.join("; ")}.` : "";
  const warning = restorable ? "" : " Release 0.1.0 found other topics, so restore and save this work there.";
  return `Earlier work on ${summary}${list}${warning}`;
}
