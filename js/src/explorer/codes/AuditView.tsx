import { useEffect, useRef, useState } from "preact/hooks";
import { useConnection, useRequest } from "../../shared/connection";
import { Button } from "../../shared/controls";
import { formatCount, formatNumber } from "../../shared/format";
import { Passage } from "../Passage";
import type { PanelProps } from "../types";
import { IGNORE_REPEATS, usePendingEdit } from "../usePendingEdit";
import { AuditResults } from "./AuditResults";
import { RequestStatus } from "./RequestStatus";

const SUGGESTED_SAMPLE_SIZE = 200;
const MIN_DISPLAY_MS = 300; // an earlier answer is a double tap, which has no click count
const NO_CODE_LABEL = "No code applies";

export function AuditView(panelProps: PanelProps) {
  const [showsResults, setShowsResults] = useState(false);
  // An answer's reply arrives before its snapshot, so the next document is requested then.
  const [answerRevision, setAnswerRevision] = useState(0);
  const reply = useRequest("audit_item", {}, Math.max(panelProps.snapshot.revision, answerRevision));
  if (!reply?.result) return <RequestStatus reply={reply} loadingText="Drawing a random sample…" />;
  const { audited_count: auditedCount, outdated_count: outdatedCount, document } = reply.result;
  const goal = document ? SUGGESTED_SAMPLE_SIZE : auditedCount;
  return (
    <>
      <div class="kd-filters kd-audit-progress">
        <span>
          <strong>{formatNumber(auditedCount)}</strong> {auditedCount < goal && `of ${goal} suggested `}audited
        </span>
        <progress aria-label="Audit progress" value={auditedCount} max={goal} />
        <Button
          label={showsResults ? "Continue the audit" : "Show results"}
          disabled={!showsResults && (!auditedCount || outdatedCount > 0)}
          onClick={() => setShowsResults(!showsResults)}
        />
      </div>
      {outdatedCount > 0 && !showsResults && (
        <p class="kd-muted">
          The codes have changed, so {formatCount(outdatedCount, "earlier document")} must be coded again before there
          are results.
        </p>
      )}
      {showsResults ? (
        <AuditResults {...panelProps} />
      ) : (
        <AuditQuestion {...panelProps} reply={reply} onAnswer={setAnswerRevision} />
      )}
    </>
  );
}

type QuestionProps = PanelProps & {
  reply: NonNullable<ReturnType<typeof useRequest<"audit_item">>>;
  onAnswer: (revision: number) => void;
};

function AuditQuestion({ gestures, reply, onAnswer }: QuestionProps) {
  const connection = useConnection();
  const { document, choices, can_undo: canUndo } = reply.result!;
  const inputRef = useRef<HTMLInputElement>(null);
  const [query, setQuery] = useState("");
  const [answerableRow, setAnswerableRow] = useState<number>();
  const { isCurrent, submitEdit } = usePendingEdit(reply);
  const isReady = isCurrent && !!document && answerableRow === document.row;
  useEffect(() => {
    const timer = setTimeout(() => setAnswerableRow(document?.row), MIN_DISPLAY_MS);
    return () => clearTimeout(timer);
  }, [document?.row]);
  useEffect(() => inputRef.current?.focus({ preventScroll: true }), []);

  const text = query.trim().toLowerCase();
  const rankName = (name: string) => [name === text, name.startsWith(text), name.includes(text), true].indexOf(true);
  const matches = [...choices, [null, NO_CODE_LABEL] as const]
    .map(([topic, name]) => ({ topic, name, rank: rankName(name.toLowerCase()) }))
    .filter(({ name }) => name.toLowerCase().includes(text))
    .sort((first, second) => first.rank - second.rank);

  const submitAnswer = (topic: number | null) => {
    if (!isReady) return;
    if (query) inputRef.current?.focus({ preventScroll: true }); // the focused choice is about to move
    setQuery("");
    submitEdit(async () => {
      const editReply = await gestures.applyEdit("record_audit_answer", document.row, topic);
      onAnswer(editReply.revision);
      return editReply;
    });
  };
  const undoAnswer = () => canUndo && submitEdit(() => connection.sendRequest("control", { action: "undo" }));
  const handleKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && !event.isComposing && text && matches[0]) submitAnswer(matches[0].topic);
    else if (event.key === "Escape") setQuery("");
    else if (event.key === "z" && (event.ctrlKey || event.metaKey) && !query) {
      event.preventDefault();
      if (!event.repeat) undoAnswer();
    }
  };

  return (
    <div class="kd-audit" data-ready={isReady} {...IGNORE_REPEATS}>
      <div aria-live="polite" aria-busy={!isCurrent}>
        {document ? (
          <Passage
            key={document.row}
            excerpt={document}
            topics={[]}
            header={<h3 class="kd-caption">Which code fits this document?</h3>}
          />
        ) : (
          <p class="kd-empty">No document is left to audit.</p>
        )}
      </div>
      <div class="kd-filters">
        {document && (
          <input
            ref={inputRef}
            aria-label="Filter the codes"
            placeholder="Type a code, then Enter"
            maxLength={200}
            value={query}
            onInput={(event) => setQuery(event.currentTarget.value)}
            onKeyDown={handleKeyDown}
          />
        )}
        <Button label="Undo answer" disabled={!canUndo} onClick={undoAnswer} />
      </div>
      {document && (
        <div class="kd-audit-choices" role="group" aria-label="Codes">
          {matches.map(({ topic, name }, index) => (
            <button
              key={topic ?? "none"}
              class={text && !index ? "kd-button kd-primary" : "kd-button"}
              onClick={() => submitAnswer(topic)}
            >
              {topic === null ? <em>{name}</em> : name}
            </button>
          ))}
          {!matches.length && <p class="kd-muted">No code's name contains “{query.trim()}”.</p>}
        </div>
      )}
      <p class="kd-muted">
        Documents are drawn at random, and the model's answer is hidden. Your answers measure the model and never train
        it. Skipping would bias the sample, so choose the closest answer.
      </p>
    </div>
  );
}
