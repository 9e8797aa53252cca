import { useEffect, useRef, useState } from "preact/hooks";
import { Icon, IconButton, ShareMeter, Swatch, useWidth } from "../shared/controls";
import { getDragProps, getDropProps } from "../shared/drag";
import { formatPercent } from "../shared/format";
import { SelectionBar } from "./SelectionBar";
import { formatTopicLabel, type Topic } from "./types";
import { PENDING_TOPIC_ID, type Gestures } from "./useGestures";
import { useGridFocus } from "./useGridFocus";
import { isAssigned, selectVisibleWords } from "./wordLayout";

const MARK_HINTS = { "": "", placed: ", placed here", pending: ", being placed", entered: ", new since the last edit" };
const STACK_BREAKPOINT_PX = 470; // in a narrower table the words go under the topic's handle
const SINGLE_LINE_BREAKPOINT_PX = 900; // in a narrower table each topic has two lines of words
const [HANDLE_WIDTH_PX, NAMED_HANDLE_WIDTH_PX, WIDE_HANDLE_WIDTH_PX, ROW_PADDING_PX] = [76, 176, 250, 16];

export function TopicTable({ gestures, highlightedWords }: { gestures: Gestures; highlightedWords?: Set<string> }) {
  const listRef = useRef<HTMLUListElement>(null);
  const width = useWidth(listRef);
  const focusProps = useGridFocus(listRef);
  // The order is fixed when the sort button is pressed, so that rows never move under the pointer.
  const [sortedIds, setSortedIds] = useState<number[] | null>(null);
  const getRank = ({ id }: Topic) => (sortedIds?.includes(id) ? sortedIds.indexOf(id) : Infinity);
  const topics = sortedIds ? gestures.topics.toSorted((a, b) => getRank(a) - getRank(b) || 0) : gestures.topics;
  const toggleSort = () =>
    setSortedIds(sortedIds ? null : topics.toSorted((a, b) => b.share - a.share).map(({ id }) => id));

  const scrollToTopic = (id: number) => {
    const [list, row] = [listRef.current, listRef.current?.children[topics.findIndex((topic) => topic.id === id)]];
    if (!list || !(row instanceof HTMLElement)) return;
    const minScrollTop = row.offsetTop + row.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, minScrollTop), row.offsetTop);
  };
  useEffect(() => scrollToTopic(gestures.selectedTopic.id), [gestures.selectedTopic.id, width]);
  const topicIds = topics.map(({ id }) => id);
  const previousIdsRef = useRef(topicIds);
  useEffect(() => {
    const addedId = topicIds.findLast((id) => !previousIdsRef.current.includes(id));
    previousIdsRef.current = topicIds;
    if (addedId !== undefined) scrollToTopic(addedId);
  }, [topicIds.join()]);

  const isStacked = width > 0 && width < STACK_BREAKPOINT_PX;
  const lineCount = width < SINGLE_LINE_BREAKPOINT_PX ? 2 : 1;
  const namedHandleWidth = lineCount > 1 ? NAMED_HANDLE_WIDTH_PX : WIDE_HANDLE_WIDTH_PX;
  const handleWidth = topics.some(({ name }) => name) ? namedHandleWidth : HANDLE_WIDTH_PX;
  const wordsWidth = width && width - ROW_PADDING_PX - (isStacked ? 0 : handleWidth);
  const font = listRef.current ? `13px ${getComputedStyle(listRef.current).fontFamily}` : "";
  const maxShare = Math.max(...topics.map(({ share }) => share), 1e-9);

  const renderWords = ({ id, words, left }: Topic) => {
    const visibleWords = selectVisibleWords(words, { width: wordsWidth, lineCount, font, hasCounter: !!left });
    const hiddenWords = words
      .filter((entry) => isAssigned(entry) && !visibleWords.includes(entry))
      .map(([word]) => word);
    const chips = visibleWords.map(([word, probability, mark]) => (
      <button
        key={word}
        class="kd-word"
        tabIndex={-1}
        data-word={word}
        data-mark={mark}
        data-highlighted={highlightedWords?.has(word)}
        title={`${word}: ${formatPercent(probability, 2)} of this topic${MARK_HINTS[mark]}`}
        style={{ "--kd-word-weight": Math.sqrt(probability / (words[0]?.[1] || 1)) }}
        {...gestures.getWordProps({ word, sourceTopic: id })}
      >
        {word}
      </button>
    ));
    return (
      <>
        {chips}
        {hiddenWords.length > 0 && (
          <span class="kd-overflow-count" title={`Also placed here: ${hiddenWords.join(", ")}`}>
            +{hiddenWords.length}
          </span>
        )}
      </>
    );
  };

  return (
    <section
      class="kd-topic-table"
      aria-label="Topics"
      data-stacked={isStacked}
      data-line-count={lineCount}
      style={{ "--kd-handle-width": `${handleWidth}px` }}
    >
      <header>
        <span class="kd-caption">{topics.length} topics</span>
        <IconButton icon="sort" label="Sort by size" pressed={!!sortedIds} onClick={toggleSort} />
        <span class="kd-hint">Drag words or topics onto a topic. Click words to select.</span>
      </header>
      <ul ref={listRef} data-drag-scroll {...focusProps}>
        {topics.map((topic) => (
          <li
            key={topic.id}
            data-topic={topic.id === PENDING_TOPIC_ID ? undefined : topic.id}
            {...(topic.id !== PENDING_TOPIC_ID &&
              getDropProps({ kind: "topic", id: topic.id }, formatTopicLabel(topic)))}
            aria-current={topic.id === gestures.selectedTopic.id}
            style={{ "--kd-topic-colour": topic.colour }}
            onClick={(event) => (event.target as Element).closest("button") || gestures.selectTopic(topic.id)}
          >
            <TopicHandle topic={topic} gestures={gestures} maxShare={maxShare} />
            <div class="kd-words">
              {renderWords(topic)}
              {topic.left && (
                <span class="kd-dropout-count" title={`Left the top ten since the last edit: ${topic.left.join(", ")}`}>
                  −{topic.left.length}
                </span>
              )}
            </div>
          </li>
        ))}
      </ul>
      <SelectionBar gestures={gestures} />
    </section>
  );
}

/** A row's header: a click selects the topic, and a drop on another topic merges it into that one. */
function TopicHandle({ topic, gestures, maxShare }: { topic: Topic; gestures: Gestures; maxShare: number }) {
  const label = formatTopicLabel(topic);
  const mergeInto = async ({ id }: { id: number }) => {
    if (!(await gestures.applyEdit("merge", id, topic.id)).error) gestures.selectTopic(id);
  };
  const dragProps = getDragProps(
    { kind: "topic", label: `merge ${label}`, canDrop: ({ id }) => id !== topic.id, onDrop: mergeInto },
    () => gestures.selectTopic(topic.id),
  );
  return (
    <button
      class="kd-topic-handle"
      tabIndex={-1}
      title={`Topic ${label}${topic.locked ? " (locked)" : ""}`}
      {...dragProps}
    >
      {topic.locked ? <Icon name="lock" /> : <Swatch colour={topic.colour} />}
      <span class="kd-id">{topic.id === PENDING_TOPIC_ID ? "…" : topic.id}</span>
      <span class="kd-topic-name">{topic.name}</span>
      <ShareMeter share={topic.share} barWidth={formatPercent(topic.share / maxShare)} colour={topic.colour} />
    </button>
  );
}
