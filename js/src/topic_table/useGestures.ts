import { useLayoutEffect, useState } from "preact/hooks";
import { useTrait } from "../shared/connection";
import { getDragProps } from "../shared/drag";
import { useRetriedEdit, useTopicEdit, type EditCall } from "../shared/EditProvider";
import { formatList } from "../shared/format";
import type { DropTargetFor, Reply } from "../shared/protocol";
import type { SelectedWord, TableSnapshot, Topic, TopicWord } from "./types";

export const PENDING_TOPIC_ID = -1; // the id of a new topic until Python assigns one

const WORD_EDITS = ["move", "create", "remove_words", "isolate", "keep_together", "keep_apart"];

/** An optimistic update, displayed until the snapshot reaches `revision`, which is Infinity before the reply. */
interface PendingDrop {
  words: SelectedWord[];
  target: DropTargetFor<"words">;
  revision: number;
}

const isSameWord = (a: SelectedWord, b: SelectedWord) => a.word === b.word && a.sourceTopic === b.sourceTopic;

const excludeWordsInTarget = (words: SelectedWord[], target: DropTargetFor<"words">) =>
  words.filter(({ sourceTopic }) => target.kind !== "topic" || target.id !== sourceTopic);

function applyPendingDrop(topics: Topic[], { words, target }: PendingDrop): Topic[] {
  const newTopics = target.kind === "new" ? [{ id: PENDING_TOPIC_ID, colour: "gray", share: 0, words: [] }] : [];
  const targetId = target.kind === "topic" ? target.id : newTopics[0]?.id;
  const addedWords = [...new Set(words.map(({ word }) => word))].map((word): TopicWord => [word, 0, "pending"]);
  return [...topics, ...newTopics].map((topic) => {
    const isTarget = topic.id === targetId;
    const removed = words.filter(({ sourceTopic }) => isTarget || target.kind === "remove" || sourceTopic === topic.id);
    const keptWords = topic.words.filter(([text]) => !removed.some(({ word }) => word === text));
    return { ...topic, words: isTarget ? [...addedWords, ...keptWords] : keptWords };
  });
}

/** A word whose topic was merged or deleted is selected where it now ranks highest, or else without a source. */
function remapSelection(selection: SelectedWord[], topics: Topic[]): SelectedWord[] {
  const remapped = selection.map(({ word, sourceTopic }) => {
    if (sourceTopic === null || topics.some(({ id }) => id === sourceTopic)) return { word, sourceTopic };
    const getWeight = ({ words, share }: Topic) => (words.find(([text]) => text === word)?.[1] ?? 0) * share;
    const [topic] = topics.filter(getWeight).sort((a, b) => getWeight(b) - getWeight(a));
    return { word, sourceTopic: topic?.id ?? null };
  });
  return remapped.filter((word, index) => remapped.findIndex((other) => isSameWord(other, word)) === index);
}

export type Gestures = ReturnType<typeof useGestures>;

/** The selected topic and words, the topics with pending drops applied, and the functions that edit them. */
export function useGestures(snapshot: TableSnapshot) {
  const sendEdit = useTopicEdit();
  const [selectedTopicId, selectTopic] = useTrait("topic");
  const [storedSelection, setSelection] = useState<SelectedWord[]>([]);
  const selection = remapSelection(storedSelection, snapshot.topics);
  const [drops, setDrops] = useState<PendingDrop[]>([]);
  const pendingDrops = drops.filter(({ revision }) => snapshot.revision < revision);
  const topics = pendingDrops.reduce(applyPendingDrop, snapshot.topics);
  const findTopic = (id: number | null) => topics.find((topic) => topic.id === id);
  const selectedTopic = findTopic(selectedTopicId) ?? findTopic(snapshot.selected) ?? topics[0]!;
  const clearSelection = () => setSelection([]);

  const selectResultingTopic = (call: EditCall, { result }: Reply<"edit">) => {
    const topic = call.method === "merge" ? call.arguments[0] : result;
    if (typeof topic === "number") selectTopic(topic);
  };

  /** Send the edit, and select the topic that results. An edit of words clears their selection, unless it is refused. */
  const applyEdit: typeof sendEdit = async (method, ...args) => {
    const isWordEdit = WORD_EDITS.includes(method);
    if (isWordEdit) clearSelection();
    const reply = await sendEdit(method, ...args);
    if (!reply.error) selectResultingTopic({ method, arguments: args }, reply);
    else if (isWordEdit) setSelection((current) => (current.length ? current : selection));
    return reply;
  };

  const retriedEdit = useRetriedEdit();
  useLayoutEffect(() => {
    if (!retriedEdit) return;
    if (WORD_EDITS.includes(retriedEdit.call.method)) clearSelection();
    selectResultingTopic(retriedEdit.call, retriedEdit.reply);
  }, [retriedEdit]);

  const dropWords = async (draggedWords: SelectedWord[], target: DropTargetFor<"words">) => {
    const words = excludeWordsInTarget(draggedWords, target);
    if (!words.length) return;
    const drop: PendingDrop = { words, target, revision: Infinity };
    setDrops([...pendingDrops, drop]);
    const [texts, sourceTopics] = [words.map(({ word }) => word), words.map(({ sourceTopic }) => sourceTopic)];
    const { error, revision } = await (target.kind === "remove"
      ? applyEdit("remove_words", texts)
      : target.kind === "new"
        ? applyEdit("create", texts, sourceTopics)
        : applyEdit("move", texts, target.id, sourceTopics));
    drop.revision = error ? 0 : revision;
    setDrops((previous) => [...previous]);
  };

  const toggleWord = (word: SelectedWord) =>
    setSelection((stored) => {
      const previous = remapSelection(stored, snapshot.topics);
      const others = previous.filter((other) => !isSameWord(other, word));
      return others.length < previous.length ? others : [...previous, word];
    });

  /** Props for a word's button. Dragging a selected word drags the whole selection. */
  const getWordProps = (word: SelectedWord) => {
    const isSelected = selection.some((other) => isSameWord(other, word));
    const words = isSelected ? selection : [word];
    const dragProps = getDragProps(
      {
        kind: "words",
        label: formatList(words.map(({ word }) => word)),
        canDrop: (target) => excludeWordsInTarget(words, target).length > 0,
        onDrop: (target) => dropWords(words, target),
      },
      () => toggleWord(word),
    );
    const onKeyDown = (event: KeyboardEvent) => {
      if (event.key === "Delete" || event.key === "Backspace") dropWords(words, { kind: "remove" });
      else if (event.key === "Escape") clearSelection();
      else dragProps.onKeyDown(event);
    };
    return { ...dragProps, onKeyDown, "aria-pressed": isSelected };
  };

  return {
    topics,
    findTopic,
    selectedTopic,
    selectTopic,
    selection,
    clearSelection,
    applyEdit,
    dropWords,
    getWordProps,
  };
}
