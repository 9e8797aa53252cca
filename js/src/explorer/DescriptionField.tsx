import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "../shared/controls";
import type { Reply } from "../shared/protocol";
import type { PanelProps } from "./types";

/** The selected topic's description. Edited text can replace it or create a topic, and is kept if that fails. */
export function DescriptionField({ snapshot, gestures: { selectedTopic, applyEdit } }: PanelProps) {
  const inputRef = useRef<HTMLInputElement>(null);
  const description = snapshot.selected === selectedTopic.id ? snapshot.description : "";
  const [draft, setDraft] = useState<string | null>(null);
  const [isPending, setIsPending] = useState(false);
  const text = (draft ?? description).trim();
  useLayoutEffect(() => void (text === description && setDraft(null)), [description]);

  const submitEdit = async (sendEdit: () => Promise<Reply<"edit">>) => {
    if (isPending || text === description) return;
    inputRef.current?.focus();
    setIsPending(true);
    await sendEdit();
    setIsPending(false);
  };
  const describeTopic = () => submitEdit(() => applyEdit("describe_topic", selectedTopic.id, text || null));
  return (
    <div class="kd-description">
      <input
        ref={inputRef}
        aria-label="Topic description"
        placeholder="Describe it, or a new topic…"
        title={description}
        maxLength={2000}
        value={draft ?? description}
        onInput={(event) => setDraft(event.currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key === "Enter" && !event.isComposing) describeTopic();
          else if (event.key === "Escape") setDraft(null);
        }}
      />
      {text !== description && (
        <>
          <Button
            primary
            label={text ? "Describe this topic" : "Remove the description"}
            disabled={isPending}
            onClick={describeTopic}
          />
          {text && (
            <Button
              label="Create a topic from it"
              disabled={isPending}
              onClick={() => submitEdit(() => applyEdit("create_from_description", text))}
            />
          )}
        </>
      )}
    </div>
  );
}
