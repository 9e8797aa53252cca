import { useState } from "preact/hooks";
import { getDataVersion, useRequest } from "../shared/connection";
import { Icon } from "../shared/controls";
import { Passage } from "./Passage";
import type { PanelProps } from "./types";

/** A disclosure of the first document in the selected topic's listing. It stays open when the selection changes. */
export function TypicalDocument({ snapshot, gestures: { selectedTopic } }: PanelProps) {
  const [isOpen, setIsOpen] = useState(false);
  const request = { topic: selectedTopic.id, page: 0 };
  const reply = useRequest("documents", isOpen ? request : null, getDataVersion(snapshot));
  const isLoaded = isOpen && reply?.argumentsKey === JSON.stringify(request);
  const excerpt = reply?.result?.documents[0];
  return (
    <div class="kd-typical-document">
      <button class="kd-disclosure" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
        <Icon name="next" /> Most typical document
      </button>
      {isLoaded &&
        (excerpt ? (
          <Passage key={excerpt.row} excerpt={excerpt} topics={snapshot.topics} highlightedTopicId={selectedTopic.id} />
        ) : (
          <p class="kd-muted">{reply.error?.message ?? "No document has this as its main topic."}</p>
        ))}
    </div>
  );
}
