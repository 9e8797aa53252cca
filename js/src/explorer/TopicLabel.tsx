import { Swatch } from "../shared/controls";
import { formatTopicLabel } from "../topic_table/types";
import type { Gestures } from "../topic_table/useGestures";

interface Props {
  id: number | null;
  gestures: Gestures;
  text?: string; // replaces the id and name, which remain in the tooltip
}

/** A topic's colour, id and name. `id` is null for a document without a topic, and may be that of a deleted topic. */
export function TopicLabel({ id, gestures, text }: Props) {
  const topic = gestures.findTopic(id);
  const label = topic ? formatTopicLabel(topic) : id === null ? "no topic" : `topic ${id}`;
  return (
    <span class="kd-topic-label" title={label}>
      <Swatch colour={topic?.colour ?? "gray"} />
      <span>{text ?? label}</span>
    </span>
  );
}
