import { useRef, useState } from "preact/hooks";
import { useRequest } from "../../shared/connection";
import { Button, IconButton } from "../../shared/controls";
import { formatCount } from "../../shared/format";
import type { PanelProps } from "../types";
import { IGNORE_REPEATS, usePendingEdit } from "../usePendingEdit";

/** The selected topic's keywords. Its `key` must be the topic's id. */
export function KeywordEditor({ snapshot, gestures: { selectedTopic: topic, applyEdit } }: PanelProps) {
  const inputRef = useRef<HTMLInputElement>(null);
  const [draft, setDraft] = useState("");
  const reply = useRequest("keywords", { topic: topic.id }, snapshot.revision);
  const { isCurrent, submitEdit } = usePendingEdit(reply);
  const { keywords: rows = [], document_count: documentCount = 0 } = reply?.result ?? {};
  const keywords = rows.map(([keyword]) => keyword);
  const typedKeywords = draft.split(/[,;]/).flatMap((keyword) => keyword.trim() || []);

  const setKeywords = async (newKeywords: string[]) => {
    inputRef.current?.focus();
    return !!reply?.result && submitEdit(() => applyEdit("set_keywords", topic.id, newKeywords));
  };
  const addKeywords = async () => {
    if (typedKeywords.length && (await setKeywords([...keywords, ...typedKeywords])))
      setDraft((text) => (text.startsWith(draft) ? text.slice(draft.length) : text));
  };
  return (
    <section class="kd-keywords" data-ready={isCurrent}>
      <h3 class="kd-caption">Keywords of the selected topic</h3>
      <div class="kd-filters">
        <input
          ref={inputRef}
          aria-label="New keywords"
          placeholder="fee, charg*, exchange rate"
          title="Words or phrases, separated by commas; * stands for any letters"
          maxLength={2000}
          value={draft}
          onInput={(event) => setDraft(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && !event.isComposing && addKeywords()}
        />
        <Button label="Add keywords" disabled={!typedKeywords.length || !isCurrent} onClick={addKeywords} />
      </div>
      <ul {...IGNORE_REPEATS}>
        {rows.map(([keyword, count]) => (
          <li key={keyword}>
            <span>{keyword}</span>
            <span class={count ? "kd-muted" : "kd-negative"}>{formatCount(count, "document")}</span>
            <IconButton
              icon="close"
              label={`Remove the keyword ${keyword}`}
              onClick={() => setKeywords(keywords.filter((other) => other !== keyword))}
            />
          </li>
        ))}
      </ul>
      <p class="kd-muted" role="status">
        {reply?.error?.message ??
          (rows.length
            ? `Together they match ${formatCount(documentCount, "document")}.`
            : "A document with a keyword gets this code, unless the evidence against it is strong.")}
      </p>
    </section>
  );
}
