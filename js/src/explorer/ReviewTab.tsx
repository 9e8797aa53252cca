import { useEffect, useRef, useState } from "preact/hooks";
import { useRequest } from "../shared/connection";
import { Menu, ShareMeter } from "../shared/controls";
import { formatCount, formatPercent } from "../shared/format";
import { formatTopicLabel, type Topic } from "../topic_table/types";
import { Passage } from "./Passage";
import { TopicLabel } from "./TopicLabel";
import type { PanelProps } from "./types";
import { usePendingEdit } from "./usePendingEdit";

const MAX_SKIPPED_COUNT = 500; // older skips return to the queue
const CHOICE_WORD_COUNT = 4;

/** Without the topic's id, which would be mistaken for the key. */
const formatChoice = (topic?: Topic) =>
  topic?.name ??
  topic?.words
    .slice(0, CHOICE_WORD_COUNT)
    .map(([word]) => word)
    .join(", ");

/** The documents most worth an answer, one at a time. */
export function ReviewTab({ snapshot, gestures }: PanelProps) {
  const containerRef = useRef<HTMLDivElement>(null);
  const [skipped, setSkipped] = useState<number[]>([]);
  // Sweeps after an edit do not reload the item: the keys must not change meaning while the user reads.
  const isFirstFit = snapshot.busy && !snapshot.undo;
  const reply = useRequest("review", { skipped }, `${snapshot.revision} ${isFirstFit}`);
  const { document, choices = [], example_count: exampleCount = 0 } = reply?.result ?? {};
  const { isCurrent, submitEdit } = usePendingEdit(reply);
  const isReady = isCurrent && !!document && !skipped.includes(document.row);
  useEffect(() => containerRef.current?.focus({ preventScroll: true }), []);

  /** A null `topic` creates one. */
  const submitAnswer = (topic: number | null) =>
    isReady &&
    submitEdit(() =>
      topic === null
        ? gestures.applyEdit("create_from_documents", [document.row])
        : gestures.applyEdit("assign_documents", [document.row], topic),
    );
  const skipDocument = () => isReady && setSkipped([...skipped, document.row].slice(-MAX_SKIPPED_COUNT));
  const handleKeyDown = (event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    const [key, choice] = [event.key.toLowerCase(), choices[Number(event.key) - 1]];
    if (choice) submitAnswer(choice[0]);
    else if (key === "n") submitAnswer(null);
    else if (key === "s") skipDocument();
  };
  const getKeyProps = (key: string) => ({ "aria-keyshortcuts": key, "aria-disabled": !isReady });
  const topicItems = gestures.topics.map((topic) => ({
    label: formatTopicLabel(topic),
    onSelect: () => submitAnswer(topic.id),
  }));

  return (
    <div class="kd-review" ref={containerRef} tabIndex={-1} data-ready={isReady} onKeyDown={handleKeyDown}>
      {!reply && (
        <p class="kd-empty" role="status">
          Finding the documents most worth an answer…
        </p>
      )}
      {reply?.error && <p class="kd-empty">{reply.error.message}</p>}
      {document === null && <p class="kd-empty">Every document has been answered or skipped.</p>}
      {document && (
        <>
          <header>
            <h3 class="kd-caption">Which topic is this?</h3>
            <span class="kd-muted">{formatCount(exampleCount, "example")} so far</span>
          </header>
          <div aria-live="polite" aria-busy={!isReady}>
            <Passage key={document.row} excerpt={document} topics={gestures.topics} />
          </div>
          {choices.map(([id, share], index) => (
            <button
              class="kd-button kd-choice"
              data-choice={id}
              {...getKeyProps(`${index + 1}`)}
              onClick={() => submitAnswer(id)}
            >
              <kbd>{index + 1}</kbd>
              <TopicLabel id={id} gestures={gestures} text={formatChoice(gestures.findTopic(id))} />
              <ShareMeter share={share} barWidth={formatPercent(share)} colour={gestures.findTopic(id)?.colour} />
            </button>
          ))}
          <div class="kd-filters">
            <button class="kd-button" {...getKeyProps("N")} onClick={() => submitAnswer(null)}>
              <kbd>N</kbd> New topic
            </button>
            <button class="kd-button" {...getKeyProps("S")} onClick={skipDocument}>
              <kbd>S</kbd> Skip
            </button>
            <span class="kd-spacer" />
            <Menu label="Other topic" items={topicItems} />
          </div>
        </>
      )}
    </div>
  );
}
