import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useConnection } from "../shared/connection";
import type { DocumentExcerpt, DocumentText } from "../shared/protocol";
import { formatTopicLabel, type Topic } from "../topic_table/types";

interface Props {
  excerpt: DocumentExcerpt;
  topics: Topic[];
  highlightedTopicId?: number;
  header?: ComponentChildren; // replaces the caption
  children?: ComponentChildren; // the footer
  isSelected?: boolean;
  onTextPointerDown?: (event: PointerEvent) => void;
}

export const formatCaption = ({ row, about }: DocumentExcerpt) => `#${row}${about && ` · ${about}`}`;

/** Tokens of `highlightedTopicId` (by default, the marked tokens) are filled with colour; the others are underlined. */
export function Passage({
  excerpt,
  topics,
  highlightedTopicId,
  header,
  children,
  isSelected,
  onTextPointerDown,
}: Props) {
  const connection = useConnection();
  const [fullText, setFullText] = useState<DocumentText | null>(null);
  const loadText = async (offset: number) => {
    const { result } = await connection.sendRequest("document_text", { row: excerpt.row, offset });
    if (result) setFullText({ ...result, text: (offset ? fullText!.text : "") + result.text });
  };
  return (
    <article class="kd-passage" data-document={excerpt.row} data-selected={isSelected}>
      <header>{header ?? <span class="kd-hint">{formatCaption(excerpt)}</span>}</header>
      {fullText && <p class="kd-full-text">{fullText.text}</p>}
      <p hidden={!!fullText} data-draggable={!!onTextPointerDown} onPointerDown={onTextPointerDown}>
        {excerpt.pieces.map(([text, topicId, isMarked]) => {
          const topic = topics.find(({ id }) => id === topicId);
          if (!topic) return text;
          return (
            <span
              data-highlighted={highlightedTopicId === undefined ? isMarked : topicId === highlightedTopicId}
              data-marked={isMarked}
              title={`Topic ${formatTopicLabel(topic)}`}
              style={{ "--kd-topic-colour": topic.colour }}
            >
              {text}
            </span>
          );
        })}
      </p>
      <footer>
        {children}
        {fullText?.next_offset && (
          <button class="kd-link" onClick={() => loadText(fullText.next_offset!)}>
            Read more
          </button>
        )}
        {excerpt.truncated && (
          <button
            class="kd-link"
            aria-expanded={!!fullText}
            onClick={() => (fullText ? setFullText(null) : loadText(0))}
          >
            {fullText ? "Show less" : "Read in full"}
          </button>
        )}
      </footer>
    </article>
  );
}
