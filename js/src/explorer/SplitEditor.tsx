import { useState } from "preact/hooks";
import { useRequest } from "../shared/connection";
import { Button } from "../shared/controls";
import { getDragProps, getDropProps } from "../shared/drag";
import type { SplitBins } from "../shared/protocol";
import type { Gestures } from "../topic_table/useGestures";

const BIN_LABELS = ["Stays in this topic", "Goes to a new topic", "Left to the model"];

/** Three bins of the selected topic's top words: the two groups of a suggested split, and the rest. */
export function SplitEditor({ gestures, onClose }: { gestures: Gestures; onClose: () => void }) {
  const topic = gestures.selectedTopic;
  const suggestion = useRequest("suggest_split", { topic: topic.id });
  const [editedBins, setEditedBins] = useState<SplitBins | null>(null);
  const bins = editedBins ?? suggestion?.result;
  if (!bins) return <p class="kd-empty">{suggestion?.error?.message ?? "Looking for two themes…"}</p>;

  const moveWord = (word: string, binIndex: number) => {
    const newBins = bins.map((words) => words.filter((other) => other !== word)) as SplitBins;
    newBins[binIndex]!.push(word);
    setEditedBins(newBins);
  };
  const getWordProps = (word: string, binIndex: number) =>
    getDragProps(
      {
        kind: "splitWord",
        label: word,
        canDrop: ({ index }) => index !== binIndex,
        onDrop: ({ index }) => moveWord(word, index),
      },
      () => moveWord(word, (binIndex + 1) % bins.length),
    );
  const splitTopic = async () => {
    if (!(await gestures.applyEdit("split", topic.id, bins[0], bins[1])).error) onClose();
  };
  return (
    <div class="kd-split-editor" style={{ "--kd-topic-colour": topic.colour }}>
      <p class="kd-muted">These two groups seldom share a document. Drag or click words to change them.</p>
      {BIN_LABELS.map((label, index) => (
        <div class="kd-bin" role="group" aria-label={label} {...getDropProps({ kind: "bin", index }, label)}>
          <h3 class="kd-caption">{label}</h3>
          {bins[index]!.map((word) => (
            <button key={word} class="kd-word" {...getWordProps(word, index)}>
              {word}
            </button>
          ))}
        </div>
      ))}
      <footer>
        <Button label="Cancel" onClick={onClose} />
        <Button label="Split the topic" primary disabled={!bins[0].length || !bins[1].length} onClick={splitTopic} />
      </footer>
    </div>
  );
}
