import type { LiveSnapshot } from "../shared/protocol";

/** The mark "pending" is set by the page, for a drop that Python has not confirmed. */
export type TopicWord = [word: string, probability: number, mark: "" | "placed" | "entered" | "pending"];

export interface Topic {
  id: number;
  colour: string;
  share: number;
  words: TopicWord[];
  name?: string;
  locked?: boolean;
  left?: string[]; // words that dropped out of the top ten in the last edit
}

export interface TableSnapshot extends LiveSnapshot {
  topics: Topic[];
  selected: number;
}

export interface SelectedWord {
  word: string;
  sourceTopic: number | null; // null lets the model choose
}

export function formatTopicLabel({ id, name, words }: Topic) {
  const topWords = words.slice(0, 3).map(([word]) => word);
  return `${id} ${name ?? topWords.join(" ")}`;
}
